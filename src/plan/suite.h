/* A build's benchmarks, each opened as its test would be, for a question other than the test's. */
#pragma once

#include "plan/revisit.h"
#include "project/ctest.h"

typedef struct suite {
    pool *memory;
    current_build build;
    ctest_tests tests;
    strings filters; /* that narrow every question, unless it has cases of its own */
    /* Fills in the request and its contract from a test's command line. */
    bool (*read_command)(pool *memory, strings command, revisit_question *into, fault *error);
} suite;

/* `config` may be null. Fails if there is no benchmark. */
bool suite_open(const char *folder, const char *config, suite *self, fault *error);

NEVER_NULL const char *suite_name(const ctest_test *test);

typedef struct {
    revisit *ask;
    const char *commits[SIDES];
    strings cases;         /* none for the suite's filters */
    const setting *budget; /* a relative one that replaces the contract's, or null */
    bool never_explains;
} suite_question;

/* Asks it in the test's folder and with its variables. The reply is in `memory`, and is masked. */
bool suite_ask(pool *memory, const suite *self, const ctest_test *test, suite_question asked,
               revisit_answer *reply, fault *error);
