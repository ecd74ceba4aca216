#include "plan/fake_builder.h"

/* Beside this, the time that a test itself takes counts for nothing. */
#define SET_UP_US 100e6

/* These are the old programs' commands too. */
static const char *const reading_names[] = {"usual", "todays", "own"};

static fake_change given;
static const contract *terms;
static strings builds;

/* The mock, with the script that the program's command stands for. */
static bool list(bench_program *self, fault *error)
{
    script chosen = given.today;
    for (size_t i = 0; i < COUNT(reading_names); i++)
        if (text_is(self->plan.command.at[0], reading_names[i]))
            chosen = given.old[i];
    chosen.letter = self->is_base ? 'O' : 'N';
    chosen.cases = chosen.cases ? chosen.cases : "a";
    chosen.iteration_us = chosen.iteration_us > 0 ? chosen.iteration_us : 1000;
    chosen.set_up_us = SET_UP_US;
    const bench_program *mock = mock_open(&mock_driver, chosen, terms);
    self->state = mock->state;
    self->found = mock->found;
    self->watch = mock->watch;
    return true;
}

static const char *with_version(const char *text)
{
    return pool_format(mem, "version: 1\n%s", text ? text : "");
}

static const contract *terms_from(const char *text)
{
    const char *limit = text && strstr(text, "run:") ? "" : "\nrun: {time_limit: 4100s}";
    return contract_of(pool_format(mem, "%s%s", with_version(text), limit));
}

static bool open_version(const benchmark_request *request, const char *commit, version *self,
                         fault *error)
{
    *self = (version){.request = request,
                      .label = "base",
                      .has_benchmark = !given.lacks_benchmark,
                      .is_past = given.is_past,
                      .terms = terms};
    if (given.base_contract && !(self->terms = terms_from(given.base_contract)))
        self->terms_error = pool_copy(mem, err.text);
    return true;
}

static bool build(const version *self, reading which, const side *today, side *made, fault *error)
{
    PUSH(mem, builds, reading_names[which]);
    if (given.does_not_build[which])
        return FAIL(error, "it does not build\nThe compiler's output follows.");
    *made = given.found[which];
    PUSH(mem, made->launch.command, reading_names[which]);
    return true;
}

static bool are_same(const side *old, const side *today)
{
    return given.are_same;
}

static bool declared(const benchmark_request *request, const version *base, declared_change *change,
                     fault *error)
{
    *change = (declared_change){.has_base = base != NULL, .messages = given.messages};
    for (int which = OLD; which < SIDES; which++)
        if (!declarations_load(mem,
                               put_file(DECLARATIONS_FILE, with_version(given.declared[which])),
                               &change->sides[which], error))
            return false;
    return true;
}

static const builder fake_builder = {open_version, build, are_same, declared};

const comparison *fake_try(fake_change change)
{
    given = change;
    builds = (strings){0};
    assert_ok(terms = terms_from(change.contract));
    static driver scripted;
    scripted = mock_driver;
    scripted.list = list;
    benchmark_request request = {.memory = mem,
                                 .terms = terms,
                                 .name = "s",
                                 .driver = &scripted,
                                 .command = STRINGS("today"),
                                 .builder = &fake_builder,
                                 .explain.choice = EXPLAIN_NEVER};
    version base;
    side today;
    benchmark_run done;
    assert_ok(request.builder->open(&request, NULL, &base, &err) &&
              benchmark_open(&request, &today, &err));
    return benchmark_measure(&request, &base, &today, &done, &err) ? done.compared : NULL;
}

const comparison *fake_run(fake_change change)
{
    const comparison *compared = fake_try(change);
    assert_ok(compared);
    return compared;
}

const char *fake_builds(void)
{
    return text_join(mem, builds, " ");
}

const char *outline_of(const comparison *compared)
{
    strings rows = {0}, found = {0};
    EACH (row, compared->cases)
        PUSH(mem, rows, pool_format(mem, "%s:%s", row->name, verdict_name(row->verdict)));
    EACH (each, compared->doubts)
        PUSH(mem, found,
             pool_format(mem, "%s:%s%s", rule_row_of(each->kind)->name, each->subject,
                         each->accepted ? "+" : ""));
    return pool_format(mem, "%s [%s] exits %d", text_join(mem, rows, " "),
                       text_join(mem, found, " "),
                       outcome_exit_code(comparison_judge(compared).effect));
}
