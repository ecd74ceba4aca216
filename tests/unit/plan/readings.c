#include "plan/fake_builder.h"

SUITE(readings);

#define ACCEPTED "accept: [{subject: s, kind: workload_changed, reason: it does more}]"

static const double wild[] = {0.7, 1.6, 0};

/* A strict change to the benchmark's source, and to other code too. */
static fake_change to_source(void)
{
    fake_change change = {.contract = "strict: true", .found[READING_USUAL].changes_more = true};
    PUSH(mem, change.found[READING_USUAL].changed_source, "bench.c");
    return change;
}

/* A strict change to a file that the benchmark reads. */
static fake_change to_input(void)
{
    fake_change change = {.contract = "strict: true"};
    PUSH(mem, change.found[READING_USUAL].changed_input, "sizes.conf");
    return change;
}

Test(readings, equal_sides_stay_green_under_every_reading)
{
    fake_change change = to_source();
    change.found[READING_USUAL].changed_input = STRINGS("sizes.conf");
    assert_outline(fake_run(change), "a:pass [] exits 0");
    cr_assert_str_eq(fake_builds(), "usual todays own");
}

Test(readings, only_the_reading_that_differs_is_run)
{
    fake_run(to_input());
    cr_assert_str_eq(fake_builds(), "usual own");
    fake_change change = to_source();
    fake_run(change);
    cr_assert_str_eq(fake_builds(), "usual todays");
    change.found[READING_USUAL].changes_more = false;
    fake_run(change);
    cr_assert_str_eq(fake_builds(), "usual");
}

Test(readings, the_first_row_is_of_the_usual_reading)
{
    fake_change change = to_source();
    change.found[READING_USUAL].changed_input = STRINGS("sizes.conf");
    change.old[READING_USUAL].iteration_us = 2000;
    change.old[READING_TODAYS].iteration_us = 3000;
    change.old[READING_OWN].iteration_us = 4000;
    const comparison *got = fake_run(change);
    assert_outline(got, "a:pass [] exits 0");
    cr_assert(got->cases.at->side[OLD].median == 2000 && !got->cases.at->reading);
}

Test(readings, a_benchmark_that_does_less_cannot_hide_slower_code)
{
    fake_change change = to_source();
    change.old[READING_TODAYS].iteration_us = 500;
    const comparison *got = fake_run(change);
    assert_outline(got, "a:pass a:fail [] exits 1");
    assert_has(got->cases.at[1].reading, "today's benchmark");
    cr_assert_float_eq(got->cases.at[1].relative_delta, 1, 1e-9);
    change.declared[NEW] = ACCEPTED;
    assert_outline(fake_run(change), "a:pass a:fail [] exits 1");
}

Test(readings, a_benchmark_that_does_more_fails_until_the_line_in_its_note_is_pasted)
{
    fake_change change = to_source();
    change.old[READING_USUAL].iteration_us = 500;
    const comparison *got = fake_run(change);
    assert_outline(got, "a:fail [] exits 1");
    cr_assert_str_eq(fake_builds(), "usual");
    const char *notes = text_join(mem, got->notes, "\n");
    assert_has(notes, "- {subject");
    const char *line = strstr(notes, "- {subject");
    change.declared[NEW] = pool_format(mem, "accept:\n%.*s", (int)strcspn(line, "\n"), line);
    got = fake_run(change);
    assert_outline(got, "a:pass [] exits 0");
    assert_has(got->cases.at->reading, "today's benchmark");
}

Test(readings, an_acceptance_clears_only_the_cases_that_it_names)
{
    fake_change change = to_source();
    change.today.cases = change.old[READING_TODAYS].cases = "ab";
    change.old[READING_USUAL] = (script){.cases = "ab", .iteration_us = 500};
    change.messages = "Myelin-Accept: s/b it does more";
    assert_outline(fake_run(change), "a:fail b:pass [] exits 1");
}

Test(readings, an_acceptance_clears_no_failure_that_todays_reading_does_not)
{
    fake_change change = to_source();
    change.declared[NEW] = ACCEPTED;
    change.today.iteration_us = 2000;
    assert_outline(fake_run(change), "a:fail [] exits 1");
    change.does_not_build[READING_TODAYS] = true;
    assert_outline(fake_run(change), "a:fail [workload_changed:s+] exits 1");
}

Test(readings, todays_benchmark_not_building_is_a_doubt_unless_it_only_adds)
{
    fake_change change = to_source();
    change.does_not_build[READING_TODAYS] = true;
    const comparison *got = fake_run(change);
    assert_outline(got, "a:pass [workload_changed:s] exits 2");
    assert_has(got->doubts.at->detail, "bench.c");
    cr_assert(text_ends(got->doubts.at->detail, "it does not build"));
    change.declared[NEW] = ACCEPTED;
    assert_outline(fake_run(change), "a:pass [workload_changed:s+] exits 0");
    change.declared[NEW] = NULL;
    change.found[READING_USUAL].only_adds_source = true;
    assert_outline(fake_run(change), "a:pass [] exits 0");
}

Test(readings, a_case_with_no_verdict_under_todays_benchmark_is_a_doubt)
{
    fake_change change = to_source();
    change.old[READING_TODAYS] = (script){.dies_in = 2};
    assert_outline(fake_run(change), "a:pass [workload_changed:s/a] exits 2");
    change.old[READING_TODAYS] = (script){.factors = wild};
    assert_outline(fake_run(change), "a:pass [workload_changed:s/a] exits 2");
}

Test(readings, a_failure_with_each_sides_own_input_is_a_doubt)
{
    fake_change change = to_input();
    change.old[READING_OWN].iteration_us = 500;
    const comparison *got = fake_run(change);
    assert_outline(got, "a:pass [workload_changed:s/a] exits 2");
    assert_has(got->doubts.at->detail, "sizes.conf");
    change.contract = "enforce: true";
    assert_outline(fake_run(change), "a:pass [workload_changed:s/a] exits 0");
    change.contract = "strict: true";
    change.declared[NEW] = pool_format(mem, "accept:\n%s", got->doubts.at->remedy);
    assert_outline(fake_run(change), "a:pass [workload_changed:s/a+] exits 0");
}

Test(readings, a_base_that_cannot_be_run_with_its_own_input_is_a_doubt)
{
    fake_change change = to_input();
    change.does_not_build[READING_OWN] = true;
    assert_outline(fake_run(change), "a:pass [workload_changed:s] exits 2");
}

Test(readings, a_run_that_has_failed_or_is_of_the_past_needs_no_own_reading)
{
    fake_change change = to_input();
    change.today.iteration_us = 2000;
    assert_outline(fake_run(change), "a:fail [] exits 1");
    cr_assert_str_eq(fake_builds(), "usual");
    change = to_input();
    change.is_past = true;
    assert_outline(fake_run(change), "a:pass [] exits 0");
    cr_assert_str_eq(fake_builds(), "usual");
}

Test(readings, arguments_that_leave_out_a_case_are_a_weakening)
{
    fake_change change = to_input();
    change.old[READING_OWN].cases = "ab";
    const comparison *got = fake_run(change);
    assert_outline(got, "a:pass [] exits 1");
    cr_assert_str_eq(got->weakenings.at->subject, "s/b");
}

Test(readings, arguments_that_add_a_case_are_no_doubt)
{
    fake_change change = to_input();
    change.today.cases = change.old[READING_USUAL].cases = "ab";
    assert_outline(fake_run(change), "a:pass b:pass [] exits 0");
}

Test(readings, what_the_builder_doubts_in_a_further_reading_is_kept)
{
    fake_change change = to_source();
    PUSH(mem, change.found[READING_TODAYS].said.doubts,
         (doubt){"s", RULE_UNTRACED, .detail = "no tracer"});
    assert_outline(fake_run(change), "a:pass [untraced:s] exits 2");
}

Test(readings, a_case_that_crashes_with_the_bases_own_input_is_a_doubt)
{
    fake_change change = to_input();
    change.old[READING_OWN].dies_in = 2;
    assert_outline(fake_run(change), "a:pass [workload_changed:s/a] exits 2");
}

Test(readings, an_acceptance_does_not_turn_a_failure_into_an_unbounded_pass)
{
    fake_change change = to_source();
    change.declared[NEW] = ACCEPTED;
    change.old[READING_USUAL].iteration_us = 500;
    change.old[READING_TODAYS].factors = wild;
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a workload_changed:s/a+] exits 2");
}

Test(readings, a_pass_that_needs_the_changes_new_files_on_both_sides_proves_nothing)
{
    fake_change change = to_source();
    change.found[READING_TODAYS].has_new_code = true;
    assert_outline(fake_run(change), "a:pass [workload_changed:s] exits 2");
    change.found[READING_USUAL].only_adds_source = true;
    assert_outline(fake_run(change), "a:pass [] exits 0");
}
