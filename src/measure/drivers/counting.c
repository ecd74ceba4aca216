#include "measure/drivers/counting.h"

#include "os/cleaner.h"
#include "os/events.h"
#include "os/preload.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* Callgrind slows a program some tens of times, and a timeout is usually far more than it needs. */
#define CALLGRIND_TIMEOUTS 10

static void put_in_front(counting *self, strings words)
{
    strings command = {0};
    strings_append(self->memory, &command, words);
    strings_append(self->memory, &command, self->plan.command);
    self->plan.command = command;
}

static void put_under_callgrind(counting *self, bool has_loop)
{
    pool *memory = self->memory;
    put_in_front(self, STRINGS("valgrind", "--tool=callgrind", "--command-line-only=yes", "--quiet",
                               "--vgdb=no", "--trace-children=yes", "--fair-sched=try",
                               "--read-inline-info=no", "--dump-line=no",
                               has_loop ? "--instr-atstart=no" : "--instr-atstart=yes",
                               pool_format(memory, "--callgrind-out-file=%s/%%p",
                                           text_replace(memory, self->folder, "%", "%%")),
                               "--"));
    self->detail = self->folder;
    self->timeout_us *= CALLGRIND_TIMEOUTS;
}

bool counting_start(counting *self, pool *memory, count_kind kind, child_plan plan,
                    double timeout_us, bool has_loop, fault *why)
{
    static const char *const words[] = {"", "calls", "bytes", "events", "callgrind"};
    const char *folder = cleaner_scratch(why);
    if (!folder)
        return false;
    *self =
        (counting){memory, kind, plan, timeout_us, path_real(memory, folder), words[kind], "", -1};
    self->plan.has_fixed_addresses = self->plan.has_small_pages = true;
    self->plan.environment = (strings){0};
    strings_append(memory, &self->plan.environment, plan.environment);
    if (kind == COUNT_PEAK)
        return true;
    if (kind == COUNT_CALLS || kind == COUNT_BYTES)
        return preload_add(memory, PRELOAD_COUNTER, &self->plan, why);
    /* A thread that waits by spinning would count for as long as it happened to wait. */
    PUSH(memory, self->plan.environment, "OMP_WAIT_POLICY=passive");
    if (kind == COUNT_CALLGRIND) {
        put_under_callgrind(self, has_loop);
        return true;
    }
    self->events = events_open(memory, why);
    self->detail = pool_format(memory, "%d", self->events);
    return self->events >= 0;
}

bool untimed_run_failed(pool *memory, const char *ending, const char *output, fault *why)
{
    strings lines = text_split(memory, output ? output : "", "\n");
    EACH (line, lines)
        if (text_starts(*line, "myelin: "))
            return FAIL(why, "%s", *line + strlen("myelin: "));
    return FAIL(why, "%s%s%s", ending, lines.count ? ": " : "",
                lines.count ? lines.at[lines.count - 1] : "");
}

bool counting_failed(const counting *self, const char *ending, const char *output, fault *why)
{
    if (self->kind == COUNT_CALLGRIND && strstr(ending, "SIGILL"))
        return FAIL(why, "it has an instruction that Valgrind can't run, such as one of AVX-512");
    if (self->kind == COUNT_CALLGRIND)
        ending = pool_format(self->memory, "in Valgrind, it %s", ending);
    return untimed_run_failed(self->memory, ending, output, why);
}

/* Each process leaves a file. */
static bool add_files(const counting *self, const char *label, double *sum, fault *why)
{
    strings files = folder_list(self->memory, self->folder, "");
    EACH (file, files) {
        pool *scratch = pool_new();
        buffer text;
        bool is_read = file_read(scratch, *file, 1024 * MIB, &text, why);
        const char *line = is_read ? strstr(text.bytes, label) : NULL;
        *sum += line ? strtod(line + strlen(label), NULL) : 0;
        pool_free(scratch);
        if (!is_read)
            return false;
    }
    return true;
}

static bool run_to_end(counting *self, double *count, fault *why)
{
    pool *memory = self->memory;
    if (self->kind == COUNT_PEAK)
        put_in_front(self, STRINGS(child_self(memory), "peak-memory", "--",
                                   path_join(memory, self->folder, "peak")));
    child_result result;
    if (!child_run(memory, &self->plan, self->timeout_us, &result, why))
        return false;
    if (result.status)
        return counting_failed(self, child_ending(memory, result.status), result.log, why);
    uint64_t events = 0;
    if (self->kind == COUNT_EVENTS && !events_read(self->events, &events, why))
        return false;
    *count = (double)events;
    if (!events && !add_files(self, self->kind == COUNT_PEAK ? "peak:" : "\ntotals:", count, why))
        return false;
    return *count > 0 || FAIL(why, "its run left no count");
}

bool counting_whole_run(count_kind kind, child_plan plan, double timeout_us, double *count,
                        fault *why)
{
    pool *scratch = pool_new();
    counting how;
    bool counted = counting_start(&how, scratch, kind, plan, timeout_us, false, why) &&
                   run_to_end(&how, count, why);
    pool_free(scratch);
    return counted;
}
