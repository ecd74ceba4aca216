/* What the unit tests share. Criterion runs each test in a process of its own. */
#pragma once

#include "contract/cases.h"
#include "results/comparison.h"
#include "results/manifest.h"
#include "util/json.h"
#include "util/text.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

extern pool *mem;
extern fault err;

/* Each test starts in an empty folder, which is removed afterwards. */
void enter_sandbox(void);
void leave_sandbox(void);
#define SUITE(name) TestSuite(name, .init = enter_sandbox, .fini = leave_sandbox, .timeout = 120)

#define assert_has(text, part) cr_assert(strstr(text, part), "'%s' lacks '%s'", text, part)
#define assert_ok(call) cr_assert(call, "%s", err.text)
#define assert_refused(call, part)                                                                 \
    do {                                                                                           \
        cr_assert_not(call, "accepted, where '%s' was expected", part);                            \
        assert_has(err.text, part);                                                                \
    } while (0)

const char *put_file(const char *path, const char *text);

/* Single quotes stand for double ones. Null when it does not parse. */
cJSON *json(const char *text);

/* From the text of c.yaml, with every section in use. Null when it is refused. */
const contract *contract_of(const char *text);

/* Seeded; uniform in [0, 1). */
double uniform(uint64_t *state);

static inline bool passes(const comparison *compared)
{
    return !outcome_is_red(comparison_judge(compared).effect);
}
