#include "measure/mock.h"

#include "measure/alone.h"

SUITE(alone);

static bench_program *measured(const driver *used, script given, const char *run)
{
    given.letter = 'N';
    bench_program *program =
        mock_open(used, given, contract_of(pool_format(mem, "version: 1\nrun: {%s}", run)));
    assert_ok(alone_measure(program, NULL, &err));
    return program;
}

static const char *blocks_of(const program_case *which)
{
    strings each = {0};
    EACH (taken, case_times(&which->result)->blocks)
        PUSH(mem, each, pool_format(mem, "%zu:%zu", taken->process, taken->count));
    return text_join(mem, each, " ");
}

Test(alone, cases_take_turns_and_each_sample_keeps_its_process_and_order)
{
    bench_program *program =
        measured(&mock_driver,
                 (script){.cases = "ab", .iteration_us = 1000, .factors = (double[]){3, 1, 2, 0}},
                 "samples: 8, processes: 3");
    cr_assert_str_eq(mock_log("elr"), "eNa lNa eNb lNb rN eNa lNa eNb lNb rN eNa lNa eNb lNb rN");
    cr_assert_str_eq(blocks_of(program->cases.at), "1:3 2:3 3:2");
    const series *times = case_times(program_result(program, json("{}"))->cases.at);
    cr_assert_arr_eq(times->values.at, ((double[]){3e3, 3e3, 3e3, 1e3, 1e3, 1e3, 2e3, 2e3}),
                     8 * sizeof(double));
    cr_assert_eq(times->summary.median, 2e3);
}

Test(alone, a_launched_program_is_asked_for_one_sample_and_then_for_its_share)
{
    measured(&mock_launched_driver, (script){.cases = "a", .iteration_us = 1000},
             "samples: 20, processes: 2");
    cr_assert_str_eq(mock_log("esr"), "eNa sNa sNa rN eNa sNa rN");
}

Test(alone, a_slow_case_stops_at_its_time_limit_but_not_below_its_least_samples)
{
    script slow = {.cases = "a", .iteration_us = 100e6};
    cr_assert_eq(
        program_samples(
            measured(&mock_driver, slow, "warmup: 0, processes: 1, time_limit: 2150s")->cases.at),
        20);
    cr_assert_eq(program_samples(measured(&mock_driver, slow, "time_limit: 1s")->cases.at), 8);
    cr_assert_eq(
        program_samples(measured(&mock_launched_driver, slow, "time_limit: 2050s")->cases.at), 20);
}

Test(alone, with_no_time_for_another_set_up_the_process_takes_all_that_is_left)
{
    bench_program *program =
        measured(&mock_driver, (script){.cases = "a", .iteration_us = 1000, .set_up_us = 400e6},
                 "time_limit: 1000s");
    cr_assert_str_eq(blocks_of(program->cases.at), "1:10 2:90");
}

Test(alone, a_case_that_dies_keeps_no_times_and_the_others_go_on)
{
    bench_program *program =
        measured(&mock_driver, (script){.cases = "ab", .iteration_us = 1000, .dies_in = 2},
                 "samples: 9, processes: 3");
    cr_assert_str_eq(mock_log("e"), "eNa eNb eNa eNb eNb");
    const run_result *result = program_result(program, json("{}"));
    cr_assert(result->cases.at[0].ending == CASE_FAILED &&
              isnan(case_times(&result->cases.at[0])->summary.median));
    cr_assert_eq(case_times(&result->cases.at[1])->count, 9);
}

Test(alone, a_second_look_outvotes_the_first_and_is_only_for_suspects)
{
    bench_program *program =
        measured(&mock_driver,
                 (script){.cases = "ab", .iteration_us = 1000, .factors = (double[]){5, 1, 1, 0}},
                 "samples: 10, processes: 1");
    names *suspects = names_new(mem);
    names_add(suspects, "b", "b");
    assert_ok(alone_look_again(program, suspects, NULL, &err));
    cr_assert_str_eq(blocks_of(&program->cases.at[0]), "1:10");
    cr_assert_str_eq(blocks_of(&program->cases.at[1]), "1:10 2:10 3:10");
    cr_assert_eq(case_times(&program_result(program, json("{}"))->cases.at[1])->summary.median,
                 1000);
}
