/* A builder that builds nothing. Each side is a script of the mock driver, so a whole paired run
 * needs no compiler and no git, and its times are exact. */
#pragma once

#include "measure/mock.h"

#include "plan/benchmark.h"

/* A script's `cases` are by default "a", and its iterations take 1000 us. A pair takes a little
 * over 200 s, and a contract with no `run` has time for 21. */
typedef struct {
    script today;
    script old[READING_OWN + 1];
    bool does_not_build[READING_OWN + 1];
    side found[READING_OWN + 1]; /* what the builder says of each old side */
    bool lacks_benchmark, is_past, are_same;
    /* Without their `version` lines; each may be null. The base's contract is by default today's.
     */
    const char *contract, *base_contract, *declared[SIDES];
    const char *messages;
} fake_change;

/* Of the benchmark "s". Null if the run ends in an error. */
const comparison *fake_try(fake_change change);
const comparison *fake_run(fake_change change);

/* The readings that the last run asked to be built, as in "usual todays own". */
const char *fake_builds(void);

/* The rows, the doubts and the exit code, as in "a:pass b:noisy [unbounded:s/b] exits 2". An
 * accepted doubt has a "+" after it. */
const char *outline_of(const comparison *compared);

#define assert_outline(compared, wanted)                                                           \
    do {                                                                                           \
        const char *outline = outline_of(compared);                                                \
        cr_assert_str_eq(outline, wanted, "'%s' is not '%s'", outline, wanted);                    \
    } while (0)
