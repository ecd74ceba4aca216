#include "measure/program.h"

#include "harness/common/number.h"
#include "os/deadline.h"
#include "util/text.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define PAIRED_WARM_UP_NS 500e3

static bool check_run_keys(const driver *used, const run_settings *run, fault *error)
{
    for (const key *described = run_keys; described->name; described++) {
        const setting *value = (const setting *)((const char *)run + described->offset);
        bool is_for_commands = value == &run->before_each || value == &run->exit_codes;
        if (value->given && (strings_have(strings_of(used->unusable_keys), described->name) ||
                             (is_for_commands && !used->runs_any_command)))
            return FAIL_AT(error, value->at, "'%s' does not apply to the harness %s",
                           described->name, used->name);
    }
    uint64_t code = 0;
    EACH (text, run->exit_codes.list)
        if (!myelin_parse_uint(*text, &code) || code > UINT8_MAX)
            return FAIL_AT(error, run->exit_codes.at,
                           "an exit code is a whole number from 0 to 255, not '%s'", *text);
    return true;
}

static bool check_keys(const driver *used, const contract *terms, fault *error)
{
    if (terms->top.read.given && !used->reads_text)
        return FAIL_AT(error, terms->top.read.at, "'read' is for the harness text, and this is %s",
                       used->name);
    if (!check_run_keys(used, &terms->top.run, error))
        return false;
    EACH (rule, terms->rules) {
        if (rule->settings.dims.given && strings_have(strings_of(used->unusable_keys), "dims"))
            return FAIL_AT(error, rule->settings.dims.at, "'dims' does not apply to the harness %s",
                           used->name);
        if (!check_run_keys(used, &rule->settings.run, error))
            return false;
    }
    return true;
}

static bool list_functions(const bench_program *self, strings *functions, fault *error)
{
    const char *advice = self->driver->empty_advice;
    names *seen = names_new(self->memory);
    EACH (listed, self->found.cases) {
        const listed_case *mapped = names_get(seen, listed->name);
        if (mapped)
            return FAIL_IN(
                error, self->plan.command.at[0], "defines the case '%s' twice%s", listed->name,
                mapped->source.file && listed->source.file
                    ? pool_format(self->memory, ", at %s:%zu and %s:%zu", mapped->source.file,
                                  mapped->source.line, listed->source.file, listed->source.line)
                    : "");
        names_add(seen, listed->name, listed);
        PUSH(self->memory, *functions, listed->name);
    }
    return functions->count || self->is_base ||
           FAIL_IN(error, self->plan.command.at[0], "%s no case%s%s", advice ? "defines" : "lists",
                   advice ? "; " : "", advice ? advice : "");
}

static strings as_named_now(const bench_program *current, const contract *terms, strings functions)
{
    if (!current)
        return functions;
    strings now = {0};
    EACH (listed, current->found.cases)
        PUSH(current->memory, now, listed->name);
    const names *renamed = cases_renamed(current->memory, terms, functions, now);
    EACH (name, functions)
        if (names_get(renamed, *name))
            *name = names_get(renamed, *name);
    return functions;
}

bench_program *program_open(gpu_watch *watch, program_request request, const contract *terms,
                            const selection *chosen, fault *error)
{
    pool *memory = watch->memory;
    bench_program *self = pool_alloc(memory, 1, sizeof *self);
    *self = (bench_program){.memory = memory,
                            .driver = request.driver,
                            .watch = watch,
                            .plan = request.plan,
                            .benchmark = request.benchmark,
                            .run = &terms->top.run,
                            .reads = terms->reads,
                            .is_base = request.current != NULL};
    if (!self->plan.before)
        self->plan.before = self->run->before_each.text;
    self->plan.good_codes = self->run->exit_codes.list;
    self->plan.is_timed = true;
    strings functions = {0};
    swept_cases swept = {0};
    if (!check_keys(self->driver, terms, error) || !self->driver->list(self, error) ||
        !list_functions(self, &functions, error))
        return NULL;
    cases_note_names(terms, functions);
    if (!cases_sweep(memory, terms, as_named_now(request.current, terms, functions), &swept,
                     error) ||
        !provenance_load(memory,
                         *self->found.program ? self->found.program : self->plan.command.at[0],
                         self->found.loaded, &self->built, error))
        return NULL;
    strings selected = {0};
    for (size_t i = 0; chosen->dealer && i < swept.count; i++)
        if (selection_has(chosen, swept.at[i].name))
            PUSH(memory, selected, swept.at[i].name);
    if (chosen->dealer && !self->found.has_failed)
        dealer_deal(memory, chosen->dealer, selected);
    EACH (which, swept) {
        if (!selection_has(chosen, which->name) && !self->found.has_failed) {
            PUSH(memory, self->filtered_out, which->name);
            continue;
        }
        case_settings settings = case_settings_for(terms, which->name);
        PUSH(memory, self->cases,
             (program_case){.which = *which,
                            .definition = &self->found.cases.at[which->function],
                            .run = settings.run,
                            .min_samples = settings.budget.min_samples.whole,
                            .result = case_named(memory, which->name),
                            .health = gpu_health_start()});
    }
    return self;
}

void program_keep_cases(bench_program *self, const names *wanted)
{
    size_t kept = 0;
    EACH (each, self->cases)
        if (names_get(wanted, each->which.name))
            self->cases.at[kept++] = *each;
    self->cases.count = kept;
    self->filtered_out = (strings){0};
}

strings program_selected_names(const bench_program *self)
{
    strings all = {0};
    EACH (each, self->cases)
        PUSH(self->memory, all, each->which.name);
    return all;
}

strings program_case_names(const bench_program *self)
{
    strings all = program_selected_names(self);
    strings_append(self->memory, &all, self->filtered_out);
    return all;
}

bool program_enter(bench_program *self, program_case *which, int cpu)
{
    return !self->driver->enter || self->driver->enter(self, which, cpu);
}

bool program_leave(bench_program *self, program_case *which, fault *error)
{
    return !self->driver->leave || self->driver->leave(self, which, error);
}

void program_release(bench_program *self)
{
    if (self->driver->release)
        self->driver->release(self);
}

double program_now_us(const bench_program *self)
{
    return gpu_watch_now_us(self->watch);
}

void program_pause(double time_us)
{
    time_us = fmin(time_us, deadline_left_us());
    uint64_t time_ns = time_us > 0 ? (uint64_t)(time_us * 1e3) : 0;
    if (time_ns)
        nanosleep(&(struct timespec){(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)},
                  NULL);
}

size_t program_samples(const program_case *which)
{
    return case_times(&which->result)->values.count;
}

bool program_is_one_family(const program_case *one, const program_case *other)
{
    const char *name = one->which.name;
    return strncmp(name, other->which.name, strcspn(name, "/") + 1) == 0;
}

case_group program_group_from(const bench_program *self, pool *memory, program_case *first)
{
    enum { FEWEST = 12, MOST = 36 };
    case_group group = {0};
    if (!self->driver->prepare || self->cases.count <= MANY_CASES)
        return group;
    for (program_case *next = first;
         next < self->cases.at + self->cases.count && group.count < MOST; next++) {
        if (group.count >= FEWEST && !program_is_one_family(next, next - 1))
            break;
        PUSH(memory, group, next);
    }
    return group;
}

void program_leave_unreached(program_case *which)
{
    if (which->result.ending != CASE_MEASURED)
        return;
    which->result.ending = CASE_SKIPPED;
    which->result.is_unreached = true;
    which->result.reason = deadline_cause();
}

const char *program_unfit(const bench_program *self, const program_case *which)
{
    return which->on_gpu ? gpu_health_unfit(&which->health, self->watch) : which->health.unfit;
}

void program_warm_up(bench_program *self, const program_case *which)
{
    /* In steps, because the timeout is for one batch and a slow case's iterations may add up. */
    myelin_batch_time time;
    uint64_t step = 1;
    /* In a pair, untimed batches follow, so the default count is cut short where it takes long. */
    double left_ns = self->other_side && !which->run.warmup.given ? PAIRED_WARM_UP_NS : INFINITY;
    /* A GPU case's first iteration runs with the stream free, and so can't be a sample. */
    for (uint64_t left = which->run.warmup.whole ? which->run.warmup.whole : which->on_gpu;
         left && left_ns > 0;) {
        step = step < left ? step : left;
        if (!self->driver->loop->batch(self, step, &time))
            return;
        left -= step;
        left_ns -= (double)time.wall_ns;
        if ((double)time.wall_ns < 50 * MYELIN_BATCH_NS)
            step = 4 * step > which->iterations ? 4 * step : which->iterations;
    }
}

uint64_t program_calibrate(bench_program *self, double target_ns)
{
    myelin_sizer sizer = myelin_sizer_start(target_ns);
    myelin_batch_time time;
    while (self->driver->loop->batch(self, sizer.iterations, &time) &&
           !myelin_sizer_settle(&sizer, time))
        continue;
    return sizer.iterations;
}

int program_first_cpu(const program_case *which)
{
    return which->run.pin.whole == PIN_ALWAYS ? CPU_CURRENT : CPU_NONE;
}

bool program_finds_company(bench_program *self, program_case *which)
{
    /* The GPU driver's own threads sleep. */
    const loop_control *loop = self->driver->loop;
    bool is_news = loop && !which->threaded && !which->on_gpu && loop->is_threaded(self);
    which->threaded |= is_news;
    return is_news;
}

void program_run_first(bench_program *self)
{
    if (self->driver->run_first)
        self->driver->run_first(self);
}

/* Pinning waits for the loop, so that set-up sees the same CPUs in every process. */
void program_get_ready(bench_program *self, program_case *which, double batch_ns)
{
    const loop_control *loop = self->driver->loop;
    if (!program_enter(self, which, program_first_cpu(which)) || !loop)
        return;
    if (which->pinned)
        loop->pin(self, CPU_CURRENT);
    program_warm_up(self, which);
    if (which->iterations)
        return;
    which->iterations = program_calibrate(self, batch_ns);
    program_finds_company(self, which);
    if (program_should_pin(which, which->threaded))
        which->pinned = loop->pin(self, CPU_CURRENT) != CPU_NONE;
}

static case_result result_of(const bench_program *self, program_case *which)
{
    case_result made = which->result;
    place source = which->definition->source;
    if (source.line)
        made.source =
            (place){provenance_source(self->memory, &self->built, source.file), source.line, 0};
    if (made.ending != CASE_MEASURED) {
        case_result bare = case_named(self->memory, made.name);
        made.series = bare.series;
        made.how = bare.how;
        return made;
    }
    /* A copy, as the case may be measured further. A metric hides a counter of its name. */
    made.series = (__typeof__(made.series)){0};
    EACH (each, which->result.series)
        PUSH(self->memory, made.series, *each);
    for (size_t i = 0; which->counters && i < which->counters->series.count; i++)
        if (!case_series(&which->result, which->counters->series.at[i].of->name))
            PUSH(self->memory, made.series, which->counters->series.at[i]);
    EACH (each, made.series)
        series_summarize(self->memory, each);
    if (self->driver->loop && which->iterations)
        made.how.iterations = (whole){true, which->iterations};
    made.how.processes = (whole){true, which->processes};
    made.how.threaded = answer_of(which->threaded);
    made.how.pinned = answer_of(which->pinned);
    if (!self->is_smoke)
        made.how.unfit = program_unfit(self, which);
    if (which->on_gpu && !self->is_smoke)
        made.how.gpu = &which->health.seen;
    return made;
}

run_result *program_result(const bench_program *self, cJSON *head)
{
    cJSON *settings = json_put_object(head, "run");
    json_put(settings, "warmup", json_new_uint(self->run->warmup.whole));
    json_put(settings, "samples", json_new_uint(self->run->samples.whole));
    json_put(settings, "seed", json_new_uint(self->run->seed.whole));
    gpu_watch_describe(self->watch, head);
    run_result *made = pool_alloc(self->memory, 1, sizeof *made);
    *made = (run_result){.benchmark = self->benchmark,
                         .library_version = self->library_version,
                         .provenance = head,
                         .warnings = self->warnings,
                         .filtered_out = self->filtered_out,
                         .is_smoke = self->is_smoke};
    EACH (which, self->cases)
        PUSH(self->memory, made->cases, result_of(self, which));
    return made;
}

bool program_should_pin(const program_case *which, bool threaded)
{
    uint64_t pin = which->run.pin.whole;
    return pin == PIN_ALWAYS ||
           (pin == PIN_AUTO && !threaded && !which->counts_cpus && !which->on_gpu);
}
