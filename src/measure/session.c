#include "measure/session.h"

#include "common/clock.h"
#include "common/number.h"
#include "linux/process.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* A process that has closed its socket is on its way out; a core dump can take this long. */
#define EXIT_GRACE_US 10e6

static void record_failure(session *self, const char *reason)
{
    const char *output = child_tail(self->memory, &self->process);
    self->result.outcome = CASE_FAILED;
    self->result.reason = reason;
    self->result.output = *output ? output : NULL;
}

static bool give_up(session *self, const char *what)
{
    child_finish(&self->process, 0);
    record_failure(self, pool_format(self->memory, "%s %s", what, self->activity));
    self->in_loop = false;
    return false;
}

static bool broke_protocol(session *self)
{
    return give_up(self, "sent the runner something that it does not understand");
}

static bool receive(session *self, myelin_message *message)
{
    double deadline_us = myelin_now_us() + self->timeout_us;
    while (!myelin_wire_take(&self->reader, message)) {
        size_t room = myelin_wire_room(&self->reader);
        if (!room)
            return broke_protocol(self);
        ssize_t got =
            child_read(&self->process, self->reader.bytes + self->reader.end, room, deadline_us);
        if (got == CHILD_LATE)
            return give_up(self,
                           pool_format(self->memory, "hung (no answer within the timeout of %s)",
                                       myelin_time_label(self->timeout_us).text));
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

bool session_read_greeting(session *self, listing *found)
{
    myelin_message message;
    uint64_t version = 0, pid = 0;
    if (!receive(self, &message))
        return false;
    if (!myelin_wire_is(&message, "hello") || !myelin_parse_uint(message.word[1], &version))
        return broke_protocol(self);
    if (version > MYELIN_WIRE_VERSION)
        return give_up(self, "showed a newer harness than this myelin can drive");
    if (!myelin_parse_uint(message.word[2], &pid))
        return broke_protocol(self);
    if (found)
        *found = (listing){.program = pool_copy(self->memory, message.word[3]),
                           .loaded = process_mapped_files(self->memory, (long)pid)};
    for (size_t count = 0; receive(self, &message); count++) {
        if (myelin_wire_is(&message, "ready"))
            return true;
        if (count >= EXPANSION_LIMIT)
            return give_up(self, pool_format(self->memory, "listed more cases than the limit of %d",
                                             EXPANSION_LIMIT));
        if (!found || !myelin_wire_is(&message, "case"))
            continue;
        listed_case listed = {pool_copy(self->memory, message.word[1]),
                              pool_copy(self->memory, message.word[2]), 0};
        myelin_parse_int(message.word[3], &listed.line);
        PUSH(self->memory, found->cases, listed);
    }
    return false;
}

bool session_open(session *self, pool *memory, child_plan plan, double timeout_us, listing *found,
                  fault *error)
{
    *self = (session){
        .memory = memory, .timeout_us = timeout_us, .activity = "before it listed its cases"};
    double began_us = myelin_now_us();
    strings environment = {0};
    strings_append(memory, &environment, plan.environment);
    PUSH(memory, environment, found ? MYELIN_WIRE_LISTED "=0" : MYELIN_WIRE_LISTED "=1");
    plan.environment = environment;
    plan.reads = READ_SOCKET;
    plan.socket_variable = MYELIN_WIRE_VARIABLE;
    if (!child_start(&self->process, &plan, error))
        return false;
    if (!session_read_greeting(self, found))
        return FAIL_IN(error, plan.command.at[0],
                       "%s; a benchmark links Myelin::bench or calls myelin_main()%s%s",
                       self->result.reason, self->result.output ? ". It printed:\n" : "",
                       self->result.output ? self->result.output : "");
    self->start_us = myelin_now_us() - began_us;
    return true;
}

static void note_fact(session *self, const myelin_message *fact)
{
    cJSON *facts = self->result.facts, *parameters = json_get(facts, "parameters");
    const char *first = fact->word[1], *second = fact->word[2];
    int64_t integer = 0;
    double real = 0;
    if (myelin_wire_is(fact, "dim") && myelin_parse_int(second, &integer)) {
        json_put(json_get(facts, "input_dimensions"), first, json_new_int(integer));
    } else if (myelin_wire_is(fact, "param")) {
        json_put_text(parameters, first, second);
    } else if (myelin_wire_is(fact, "real") && myelin_wire_real(second, &real)) {
        /* JSON has no infinity, and null would hide the value from a comparison. */
        json_put(parameters, first,
                 isfinite(real) ? json_new_number(real)
                                : json_new_text(pool_format(self->memory, "%g", real)));
    } else if (myelin_wire_is(fact, "mistyped")) {
        self->result.mistyped = pool_copy(self->memory, first);
        self->result.wanted = pool_copy(self->memory, second);
    } else if (myelin_wire_is(fact, "seed")) {
        json_put(facts, "seed", json_new_uint(self->seed));
    } else if (myelin_wire_is(fact, "context") && !isnan(self->entered_us)) {
        self->watch->shared_us += gpu_watch_excuse(self->watch, self->entered_us);
        self->entered_us = NAN;
    } else if (myelin_wire_is(fact, "no_gpu")) {
        self->result.no_gpu = true;
    } else if (myelin_wire_is(fact, "unblocked")) {
        json_put_bool(facts, "stream_blocked", false);
    } else if (myelin_wire_is(fact, "untimed_work")) {
        json_put_text(facts, "untimed_work", first);
    } else if (myelin_wire_is(fact, "variant")) {
        json_put_text(facts, "kernel_variant", first);
    } else if (strings_have(STRINGS("flops", "bytes", "items"), fact->word[0]) &&
               myelin_wire_real(first, &real)) {
        json_put_number(facts, fact->word[0], real);
    }
}

static bool grant_device(session *self, const myelin_message *told)
{
    fault error;
    if (!gpu_watch_claim(self->watch, told, &error))
        return give_up(self, pool_format(self->memory, "%s; it was stopped", error.text));
    self->on_gpu = self->has_context = true;
    myelin_wire_send(self->process.data, "go", "");
    return true;
}

/* Waits for `verb`, or with null for the end of the body. False if the body ended. */
static bool await(session *self, const char *verb, myelin_message *answer)
{
    for (size_t count = 0; receive(self, answer); count++) {
        if (verb && myelin_wire_is(answer, verb))
            return true;
        if (count > EXPANSION_LIMIT)
            return broke_protocol(self);
        if (myelin_wire_is(answer, "device") && !grant_device(self, answer))
            return false;
        if (!myelin_wire_is(answer, "end")) {
            note_fact(self, answer);
            continue;
        }
        const char *reason = pool_copy(self->memory, answer->word[2]);
        if (self->result.no_gpu && self->watch->required) {
            record_failure(self,
                           pool_format(self->memory, "%s, and MYELIN_REQUIRE_GPU is set", reason));
        } else if (text_is(answer->word[1], "skipped")) {
            self->result.outcome = CASE_SKIPPED;
            self->result.reason = reason;
        } else if (!text_is(answer->word[1], "ok")) {
            record_failure(self, reason);
        } else if (verb) {
            return broke_protocol(self);
        }
        break;
    }
    self->in_loop = false;
    return false;
}

int session_pin(session *self, int cpu)
{
    myelin_message answer;
    int64_t pinned = -1;
    if (self->in_loop && cpu != CPU_NONE) {
        myelin_wire_send(self->process.data, "pin", "i", (int64_t)cpu);
        if (await(self, "pinned", &answer))
            myelin_parse_int(answer.word[1], &pinned);
    }
    return pinned < 0 ? CPU_NONE : (int)pinned;
}

bool session_enter(session *self, gpu_watch *watch, const char *function, const swept_case *which,
                   const run_settings *settings, int cpu)
{
    cJSON *facts = json_own(self->memory, cJSON_CreateObject());
    json_put_object(facts, "input_dimensions");
    json_put_object(facts, "parameters");
    self->result = (entry_result){.facts = facts};
    self->watch = watch;
    self->on_gpu = false;
    self->entered_us = self->has_context ? NAN : gpu_watch_now_us(watch);
    self->timeout_us = settings->timeout.number;
    self->seed = settings->seed.whole;
    self->activity = "during set-up";
    self->in_loop = true;
    self->process.tail_size = 0;

    /* A failed send shows up as a dead process in the wait that follows. */
    session_pin(self, cpu);
    if (!self->in_loop)
        return false;
    EACH (dim, which->dims)
        myelin_wire_send(self->process.data, "set", "ss", dim->of->name, dim->value);
    myelin_wire_send(self->process.data, "enter", "sus", function, self->seed,
                     settings->cache.whole == CACHE_WARM ? "warm" : "cold");
    myelin_message answer;
    if (await(self, "loop", &answer))
        self->activity = "in its loop";
    return self->in_loop;
}

bool session_batch(session *self, uint64_t iterations, myelin_batch_time *time)
{
    if (!self->in_loop)
        return false;
    myelin_message answer;
    myelin_wire_send(self->process.data, "batch", "u", iterations);
    if (!await(self, "time", &answer))
        return false;
    return (myelin_parse_uint(answer.word[1], &time->timed_ns) &&
            myelin_parse_uint(answer.word[2], &time->wall_ns)) ||
           broke_protocol(self);
}

bool session_is_threaded(session *self)
{
    if (!self->in_loop)
        return false;
    myelin_message answer;
    myelin_wire_send(self->process.data, "threads", "");
    return await(self, "threads", &answer) && !text_is(answer.word[1], "0");
}

void session_close(session *self)
{
    if (!self->process.pid)
        return;
    bool in_time = child_finish(&self->process, myelin_now_us() + self->timeout_us);
    if (self->result.outcome == CASE_FAILED)
        record_failure(self, self->result.reason);
    else if (!in_time || self->process.status)
        record_failure(
            self, pool_format(self->memory, "%s after its body returned",
                              in_time ? child_ending(self->memory, self->process.status) : "hung"));
}

entry_result session_leave(session *self, bool last)
{
    if (self->in_loop) {
        myelin_message answer;
        self->activity = "after its loop";
        myelin_wire_send(self->process.data, "leave", "");
        await(self, NULL, &answer);
    }
    /* A body that failed may have left the process in any state. */
    if (last || self->result.outcome == CASE_FAILED)
        session_close(self);
    return self->result;
}
