#include "measure/drivers/channel.h"

#include "harness/common/clock.h"
#include "harness/common/number.h"
#include "os/process.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* A process that has closed its socket is on its way out; a core dump can take this long. */
#define EXIT_GRACE_US 10e6

static void record_failure(channel *self, const char *reason)
{
    const char *output = child_tail(self->memory, &self->process);
    self->result.ending = CASE_FAILED;
    self->result.reason = reason;
    self->result.output = *output ? output : NULL;
}

static bool give_up(channel *self, const char *what)
{
    child_finish(&self->process, 0);
    record_failure(self, pool_format(self->memory, "%s %s", what, self->activity));
    self->in_loop = false;
    return false;
}

static bool broke_protocol(channel *self)
{
    return give_up(self, "sent the runner something that it does not understand");
}

static bool receive(channel *self, myelin_message *message)
{
    double wait_us = self->patience_us && *self->patience_us > 0
                         ? fmin(*self->patience_us, self->timeout_us)
                         : self->timeout_us,
           deadline_us = myelin_now_us() + wait_us;
    while (!myelin_wire_take(&self->reader, message)) {
        size_t room = myelin_wire_room(&self->reader);
        if (!room)
            return broke_protocol(self);
        ssize_t got =
            child_read(&self->process, self->reader.bytes + self->reader.end, room, deadline_us);
        if (got == CHILD_LATE) {
            self->was_hurried = wait_us < self->timeout_us;
            return give_up(self, pool_format(self->memory, "hung (no answer within %s%s)",
                                             self->was_hurried ? "" : "the timeout of ",
                                             myelin_time_label(wait_us).text));
        }
        if (got == CHILD_ENDED)
            return give_up(self,
                           child_finish(&self->process,
                                        myelin_now_us() + fmin(self->timeout_us, EXIT_GRACE_US))
                               ? child_ending(self->memory, self->process.status)
                               : "closed the runner's file descriptor");
        self->reader.end += (size_t)got;
    }
    return true;
}

bool channel_read_greeting(channel *self, listing *found)
{
    myelin_message message;
    uint64_t version = 0, pid = 0, revision = 0;
    if (!receive(self, &message))
        return false;
    if (!myelin_wire_is(&message, "hello") || !myelin_parse_uint(message.word[1], &version))
        return broke_protocol(self);
    if (version > MYELIN_WIRE_VERSION)
        return give_up(self, "showed a newer harness than this myelin can drive");
    if (!myelin_parse_uint(message.word[2], &pid))
        return broke_protocol(self);
    myelin_parse_uint(message.word[4], &revision);
    self->is_outdated = revision < MYELIN_WIRE_REVISION;
    if (found)
        *found = (listing){.program = pool_copy(self->memory, message.word[3]),
                           .is_certain = true,
                           .loaded = process_mapped_files(self->memory, (long)pid)};
    for (size_t count = 0; receive(self, &message); count++) {
        if (myelin_wire_is(&message, "ready"))
            return true;
        if (count >= EXPANSION_LIMIT)
            return give_up(self, pool_format(self->memory, "listed more cases than the limit of %d",
                                             EXPANSION_LIMIT));
        if (!found || !myelin_wire_is(&message, "case"))
            continue;
        uint64_t line = 0;
        myelin_parse_uint(message.word[3], &line);
        PUSH(self->memory, found->cases,
             (listed_case){.name = pool_copy(self->memory, message.word[1]),
                           {pool_copy(self->memory, message.word[2]), line, 0}});
    }
    return false;
}

bool channel_open(channel *self, const bench_program *program, double timeout_us, listing *found,
                  fault *error)
{
    pool *memory = program->memory;
    child_plan plan = program->plan;
    *self = (channel){.memory = memory,
                      .timeout_us = timeout_us,
                      .patience_us = &program->patience_us,
                      .activity = "before it listed its cases"};
    double began_us = myelin_now_us();
    strings environment = {0};
    strings_append(memory, &environment, plan.environment);
    PUSH(memory, environment, found ? MYELIN_WIRE_LISTED "=0" : MYELIN_WIRE_LISTED "=1");
    plan.environment = environment;
    plan.reads = READ_SOCKET;
    plan.socket_variable = MYELIN_WIRE_VARIABLE;
    if (!child_start(&self->process, &plan, error))
        return false;
    if (!channel_read_greeting(self, found))
        return FAIL_IN(error, plan.command.at[0],
                       "%s; a benchmark links Myelin::bench or calls myelin_main()%s%s",
                       self->result.reason, self->result.output ? ". It printed:\n" : "",
                       self->result.output ? self->result.output : "");
    self->start_us = myelin_now_us() - began_us;
    return !(program->is_base || program->other_side) ||
           channel_check_harness(self, program, error);
}

bool channel_check_harness(channel *self, const bench_program *program, fault *error)
{
    if (!self->is_outdated)
        return true;
    child_finish(&self->process, 0);
    return FAIL_IN(error, program->plan.command.at[0],
                   "has the harness of myelin 0.1, which can't be paired, counted or sampled; "
                   "build it again with this myelin");
}

static void note_counter(channel *self, const char *name, double value)
{
    pool *memory = self->memory;
    case_result *result = &self->result;
    if (!isfinite(value) || result->series.count > MYELIN_MOST_COUNTERS)
        return;
    series *counter = case_counter(memory, result, name);
    PUSH(memory, counter->values, value);
    result->label = pool_format(memory, "%s%s%s=%.4g", result->label ? result->label : "",
                                result->label ? ", " : "", name, value);
}

static void note_fact(channel *self, const myelin_message *fact)
{
    workload *work = &self->result.work;
    cJSON *parameters = self->parameters;
    const char *first = fact->word[1], *second = fact->word[2];
    int64_t integer = 0;
    double real = 0;
    if (myelin_wire_is(fact, "dim") && myelin_parse_int(second, &integer)) {
        json_put(self->dimensions, first, json_new_int(integer));
    } else if (myelin_wire_is(fact, "param")) {
        json_put_text(parameters, first, second);
    } else if (myelin_wire_is(fact, "real") && myelin_wire_real(second, &real)) {
        /* JSON has no infinity, and null would hide the value from a comparison. */
        json_put(parameters, first,
                 isfinite(real) ? json_new_number(real)
                                : json_new_text(pool_format(self->memory, "%g", real)));
    } else if (myelin_wire_is(fact, "mistyped")) {
        self->mistyped = pool_copy(self->memory, first);
        self->wanted = pool_copy(self->memory, second);
    } else if (myelin_wire_is(fact, "seed")) {
        work->seed = (whole){true, self->settings->seed.whole};
    } else if (myelin_wire_is(fact, "context") && !isnan(self->entered_us)) {
        self->watch->shared_us += gpu_watch_leave_out(self->watch, self->entered_us);
        self->entered_us = NAN;
    } else if (myelin_wire_is(fact, "no_gpu")) {
        self->no_gpu = true;
    } else if (myelin_wire_is(fact, "unblocked")) {
        self->result.how.stream_blocked = ANSWER_NO;
    } else if (myelin_wire_is(fact, "untimed_work")) {
        record_failure(self, pool_copy(self->memory, first));
    } else if (myelin_wire_is(fact, "counter") && myelin_wire_real(second, &real)) {
        note_counter(self, first, real);
    } else if (myelin_wire_is(fact, "variant")) {
        work->variant = pool_copy(self->memory, first);
    } else if (strings_have(STRINGS("flops", "bytes", "items"), fact->word[0]) &&
               myelin_wire_real(first, &real)) {
        *(myelin_wire_is(fact, "flops")   ? &work->flops
          : myelin_wire_is(fact, "bytes") ? &work->bytes
                                          : &work->items) = isfinite(real) ? real : NAN;
    }
}

static const char *cache_word(const channel *self)
{
    return self->settings->cache.whole == CACHE_WARM ? "warm" : "cold";
}

static bool grant_device(channel *self, const myelin_message *told)
{
    fault error;
    if (!gpu_watch_claim(self->watch, told, &error))
        return give_up(self, pool_format(self->memory, "%s; it was stopped", error.text));
    self->on_gpu = self->has_context = self->result.how.uses_cuda_events = true;
    self->result.how.stream_blocked = ANSWER_YES;
    self->result.work.timer = CUDA_EVENTS_TIMER;
    self->result.work.cache = cache_word(self);
    myelin_wire_send(self->process.data, "go", "");
    return true;
}

/* Waits for `verb`, or with null for the end of the body. False if the body ended. */
static bool await(channel *self, const char *verb, myelin_message *reply)
{
    for (size_t count = 0; receive(self, reply); count++) {
        if (verb && myelin_wire_is(reply, verb))
            return true;
        if (count > EXPANSION_LIMIT)
            return broke_protocol(self);
        if (myelin_wire_is(reply, "device") && !grant_device(self, reply))
            return false;
        if (!myelin_wire_is(reply, "end")) {
            note_fact(self, reply);
            continue;
        }
        const char *reason = pool_copy(self->memory, reply->word[2]);
        if (self->no_gpu && self->watch->required) {
            record_failure(self,
                           pool_format(self->memory, "%s, and MYELIN_REQUIRE_GPU is set", reason));
        } else if (self->result.ending == CASE_FAILED) {
            break;
        } else if (text_is(reply->word[1], "skipped")) {
            self->result.ending = CASE_SKIPPED;
            self->result.reason = reason;
        } else if (!text_is(reply->word[1], "ok")) {
            record_failure(self, reason);
        } else if (verb) {
            return broke_protocol(self);
        }
        break;
    }
    self->in_loop = false;
    return false;
}

int channel_pin(channel *self, int cpu)
{
    myelin_message reply;
    int64_t pinned = -1;
    if (self->in_loop && cpu != CPU_NONE) {
        myelin_wire_send(self->process.data, "pin", "i", (int64_t)cpu);
        if (await(self, "pinned", &reply))
            myelin_parse_int(reply.word[1], &pinned);
    }
    return pinned < 0 ? CPU_NONE : (int)pinned;
}

bool channel_enter(channel *self, gpu_watch *watch, const char *function, const swept_case *which,
                   const run_settings *settings, int cpu)
{
    self->result = case_named(self->memory, which->name);
    workload *work = &self->result.work;
    work->dimensions = self->dimensions = json_own(self->memory, cJSON_CreateObject());
    work->parameters = self->parameters = json_own(self->memory, cJSON_CreateObject());
    work->timer = "monotonic";
    work->warmup = (whole){true, settings->warmup.whole};
    self->mistyped = NULL;
    self->watch = watch;
    self->on_gpu = self->no_gpu = false;
    self->entered_us = self->has_context ? NAN : gpu_watch_now_us(watch);
    self->timeout_us = settings->timeout.number;
    self->settings = settings;
    self->activity = "during set-up";
    self->in_loop = true;
    self->process.tail_size = 0;

    /* A failed send shows up as a dead process in the wait that follows. */
    channel_pin(self, cpu);
    if (!self->in_loop)
        return false;
    EACH (dim, which->dims)
        myelin_wire_send(self->process.data, "set", "ss", dim->of->name, dim->value);
    myelin_wire_send(self->process.data, "enter", "susu", function, settings->seed.whole,
                     cache_word(self), (uint64_t)self->offsets);
    myelin_message reply;
    if (await(self, "loop", &reply))
        self->activity = "in its loop";
    return self->in_loop;
}

bool channel_batch(channel *self, uint64_t iterations, myelin_batch_time *time)
{
    if (!self->in_loop)
        return false;
    myelin_message reply;
    myelin_wire_send(self->process.data, "batch", "u", iterations);
    if (!await(self, "time", &reply))
        return false;
    if (!myelin_parse_uint(reply.word[3], &self->lost_ns))
        self->lost_ns = 0;
    return (myelin_parse_uint(reply.word[1], &time->timed_ns) &&
            myelin_parse_uint(reply.word[2], &time->wall_ns)) ||
           broke_protocol(self);
}

bool channel_is_threaded(channel *self)
{
    if (!self->in_loop)
        return false;
    myelin_message reply;
    myelin_wire_send(self->process.data, "threads", "");
    return await(self, "threads", &reply) && !text_is(reply.word[1], "0");
}

void channel_count(channel *self, const char *kind, const char *detail)
{
    myelin_wire_send(self->process.data, "count", "ss", kind, detail);
}

uint64_t channel_peak(channel *self)
{
    myelin_message reply;
    uint64_t bytes = 0;
    if (!self->in_loop)
        return 0;
    myelin_wire_send(self->process.data, "peak", "");
    return await(self, "peak", &reply) && myelin_parse_uint(reply.word[1], &bytes) ? bytes : 0;
}

void channel_close(channel *self)
{
    if (!self->process.pid)
        return;
    bool in_time = child_finish(&self->process, myelin_now_us() + self->timeout_us);
    if (self->result.ending == CASE_FAILED)
        record_failure(self, self->result.reason);
    else if (!in_time || self->process.status)
        record_failure(
            self, pool_format(self->memory, "%s after its body returned",
                              in_time ? child_ending(self->memory, self->process.status) : "hung"));
}

void channel_leave(channel *self, bool last)
{
    if (self->in_loop) {
        myelin_message reply;
        self->activity = "after its loop";
        myelin_wire_send(self->process.data, "leave", "");
        await(self, NULL, &reply);
    }
    /* A body that failed may have left the process in any state. */
    if (last || self->result.ending == CASE_FAILED)
        channel_close(self);
}
