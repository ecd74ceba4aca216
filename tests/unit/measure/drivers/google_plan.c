#include "support.h"

#include "measure/drivers/google_plan.h"

SUITE(google_plan);

static const listed_case listed = {.name = "a", .selector = "a"};

/* Two repetitions of one iteration, where 500 us were asked for. */
static bool misled(program_case *which, double first_us, double first_cpu_us, double later_us)
{
    which->result = case_named(mem, "a");
    case_result *got = &which->result;
    got->how.iterations = (whole){true, 1};
    PUSH(mem, case_times(got)->values, first_us);
    PUSH(mem, case_times(got)->values, later_us);
    PUSH(mem, got->cpu_times, first_cpu_us);
    return google_was_misled(which, got, 500);
}

Test(google_plan, chance_gets_no_remedy)
{
    program_case which = {.definition = &listed};
    for (int i = 0; i < 20; i++) {
        cr_expect_not(misled(&which, 4000, 50, 50));
        cr_expect(misled(&which, 4000, 1, 1));
        cr_expect_not(misled(&which, 700, 700, 700));
    }
    cr_expect(!which.warms_up && !which.least_us);
}

Test(google_plan, a_slow_start_gets_each_remedy_on_both_sides_and_then_no_time)
{
    program_case which = {.definition = &listed}, other = which;
    while (!which.warms_up)
        cr_assert(misled(&which, 4000, 4000, 1));
    google_share_remedies((program_case *[]){&other, &which});
    cr_expect(other.warms_up);
    cr_assert(misled(&which, 4000, 4000, 1));
    google_share_remedies((program_case *[]){&other, &which});
    cr_expect(other.least_us > 4000 && other.least_us == which.least_us);
    while (misled(&which, which.least_us, which.least_us, 1))
        continue;
    assert_has(which.result.how.untimed_work, "slow first iteration");
}
