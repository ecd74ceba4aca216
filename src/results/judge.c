#include "results/judge.h"

judgement judge(findings found, policy asked)
{
    judgement made = {OUTCOMES, OUTCOMES, {.rule = RULE_NOT_COMPARED}};
    EACH (each, found) {
        const rule_row *row = rule_row_of(each->rule);
        if (each->accepted)
            continue;
        if (row->outcome < made.outcome)
            made.outcome = row->outcome;
        if (row->effects[asked] < made.effect) {
            made.effect = row->effects[asked];
            made.cause = *each;
        }
    }
    if (made.outcome == OUTCOMES)
        made.outcome = made.effect = OUTCOME_NOT_COMPARED;
    return made;
}

finding judgement_of_test(const char *test, outcome effect)
{
    static const rule_id rules[OUTCOMES] = {
        [OUTCOME_ERROR] = RULE_TEST_ERROR,       [OUTCOME_FAILED] = RULE_BROKEN,
        [OUTCOME_UNPROVEN] = RULE_TEST_UNPROVEN, [OUTCOME_UNDECIDED] = RULE_UNDECIDED,
        [OUTCOME_PASSED] = RULE_WITHIN_BUDGET,   [OUTCOME_NOT_COMPARED] = RULE_NOT_COMPARED,
        [OUTCOME_SKIPPED] = RULE_SKIPPED};
    return (finding){.rule = rules[effect], .subject = test};
}

int judgement_exit_code(judgement made, fault *why)
{
    const finding *cause = &made.cause;
    const rule_row *row = rule_row_of(cause->rule);
    int code = outcome_exit_code(made.effect);
    if (code != EXIT_TROUBLE)
        return code;
    if (cause->rule >= FIRST_DOUBT)
        fault_set(why, (place){0}, "a strict run can't pass with the doubt %s about %s", row->name,
                  cause->subject);
    else if (cause->subject)
        fault_set(why, (place){0}, "%s %s%s%s", row->meaning, cause->subject,
                  cause->detail ? ": " : "", cause->detail ? cause->detail : "");
    else
        fault_set(why, (place){0}, "%s", cause->detail ? cause->detail : row->meaning);
    return code;
}
