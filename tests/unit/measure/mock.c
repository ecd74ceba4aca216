#include "measure/mock.h"

#include "os/deadline.h"

typedef struct {
    script given;
    program_case *entered; /* null once it has ended */
} mock;

static gpu_watch watch;
static strings events;
static script next_script;
static double spent_us; /* which the deadline has been brought forward by */

static mock *note(const bench_program *self, char kind, const program_case *which)
{
    mock *own = self->state;
    PUSH(mem, events,
         pool_format(mem, "%c%c%s", kind, own->given.letter, which ? which->which.name : ""));
    return own;
}

const char *mock_log(const char *kinds)
{
    strings chosen = {0};
    EACH (event, events)
        if (strchr(kinds, **event))
            PUSH(mem, chosen, *event);
    return text_join(mem, chosen, " ");
}

static void spend(double time_us)
{
    watch.overhead_us -= time_us;
    deadline_give_back(-time_us);
    spent_us += time_us;
}

static bool list(bench_program *self, fault *error)
{
    mock *own = self->state = pool_alloc(mem, 1, sizeof *own);
    own->given = next_script;
    self->found.program = "mock";
    for (const char *name = own->given.cases; *name; name++)
        PUSH(mem, self->found.cases, (listed_case){.name = pool_slice(mem, name, 1)});
    return true;
}

static bool enter(bench_program *self, program_case *which, int cpu)
{
    mock *own = note(self, self->plan.trace ? 'T' : 'e', which);
    own->entered = which;
    /* As a tracer would, which shows that tracing works. */
    FILE *log = self->plan.trace ? fopen(self->plan.trace->log, "a") : NULL;
    if (log) {
        fprintf(log, "%c1/mock%c%c", USE_EXECUTE, 0, 0);
        fclose(log);
        which->processes++;
        return true;
    }
    which->processes++;
    spend(own->given.set_up_us);
    return true;
}

static bool batch(bench_program *self, uint64_t iterations, myelin_batch_time *time)
{
    mock *own = self->state;
    if (!own->entered)
        return false;
    size_t count = 0;
    while (own->given.factors && own->given.factors[count] > 0)
        count++;
    double took_us = (double)iterations * own->given.iteration_us *
                     (count ? own->given.factors[(own->entered->processes - 1) % count] : 1);
    spend(took_us);
    time->timed_ns = time->wall_ns = (uint64_t)(took_us * 1e3);
    return true;
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    mock *own = note(self, 's', which);
    if (own->entered && which == self->cases.at && which->processes == own->given.dies_in) {
        driver_keep_ending(which, &(case_result){.ending = CASE_FAILED, .reason = "crashed"});
        own->entered = NULL;
    }
    uint64_t iterations = which->iterations ? which->iterations : 1;
    size_t count = 0;
    for (myelin_batch_time time;
         count < (self->driver->loop ? 1 : wanted) && batch(self, iterations, &time); count++)
        driver_keep_sample(self, which, (double)time.timed_ns / 1e3 / (double)iterations);
    return count;
}

static bool leave(bench_program *self, program_case *which, fault *error)
{
    note(self, self->plan.trace ? 'T' : 'l', which)->entered = NULL;
    return true;
}

static void rest(bench_program *self)
{
    note(self, 'r', NULL);
}

static int pin(bench_program *self, int cpu)
{
    return CPU_NONE;
}

static bool is_threaded(bench_program *self)
{
    return ((mock *)self->state)->given.is_threaded;
}

static void freeze(bench_program *self, bool frozen)
{
    note(self, frozen ? 'f' : 't', NULL);
}

#define MOCK                                                                                       \
    .name = "mock", .unusable_keys = (const char *const[]){NULL}, .list = list, .sample = sample,  \
    .enter = enter, .leave = leave, .release = rest
const driver mock_driver = {MOCK, .loop = &(const loop_control){batch, pin, is_threaded, freeze}},
             mock_launched_driver = {MOCK};

bench_program *mock_open(const driver *used, script given, const contract *terms)
{
    assert_ok(terms);
    watch.memory = mem;
    next_script = given;
    const setting *limit = &terms->top.run.suite_time_limit;
    deadline_give_back(spent_us);
    spent_us = 0;
    deadline_start(limit->given ? limit->number : INFINITY);
    static const char *command[] = {"./mock"};
    bench_program *program =
        program_open(&watch, (program_request){used, {.command = {command, 1}}, "mock"}, terms,
                     &(selection){0}, &err);
    assert_ok(program);
    return program;
}
