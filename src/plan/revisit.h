/* The experiments that other commands make with one benchmark: myelin-budgets, fill, bisect and the
 * drift check. */
#pragma once

#include "plan/builder.h"

/* What a command asks. Each function below says which members it reads. */
typedef struct {
    benchmark_request request;
    contract *terms; /* the request's, which is this question's own to change */
    const char *commits[SIDES];
} revisit_question;

typedef struct {
    const comparison *compared; /* any of these may be null */
    const run_result *result;
    const char *text;
    const char *problem; /* why there is none of them */
    const char *broken;  /* the commit that does not build, if that is why */
    bool is_left_out;    /* the filters leave the benchmark no case */
} revisit_answer;

typedef bool revisit(revisit_question *asked, revisit_answer *reply, fault *error);

/* The tightest budget that each case holds, as the text of a contract. */
revisit revisit_budgets;

/* The result of the build as it is. */
revisit revisit_alone;

/* The old commit beside the build: a comparison, and the commit's result. */
revisit revisit_past;

/* A comparison of the two commits' times. The build only says which cases there are, and gives
 * both sides their input. */
revisit revisit_between;

/* A comparison of the build with the contract's release under its drift budget, if it has one. */
revisit revisit_drift;
