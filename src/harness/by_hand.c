/* A benchmark started without the runner: one process, so gdb, perf and ncu see everything. */
#include "harness/modes.h"

#include "common/clock.h"
#include "common/number.h"
#include "common/summary.h"
#include "harness/entry.h"
#include "harness/memory.h"
#include "harness/registry.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIME_LIMIT_US 10e6

typedef struct {
    enum { WARMING, SIZING, SAMPLING } phase;
    myelin_sizer sizer;
    double deadline_us;
    size_t count;
    double samples_us[MYELIN_DEFAULT_SAMPLES];
} sampler;

typedef struct {
    int count;
    char **words;
} arguments;

static uint64_t next_batch(void *context, const myelin_batch_time *last)
{
    sampler *self = context;
    if (!last)
        return MYELIN_DEFAULT_WARMUP;
    if (self->phase == WARMING)
        self->phase = SIZING;
    else if (self->phase == SIZING)
        self->phase = myelin_sizer_settle(&self->sizer, *last) ? SAMPLING : SIZING;
    else
        self->samples_us[self->count++] =
            (double)last->timed_ns / 1e3 / (double)self->sizer.iterations;
    bool late = self->count >= MYELIN_DEFAULT_MIN_SAMPLES && myelin_now_us() > self->deadline_us;
    return late || self->count == MYELIN_DEFAULT_SAMPLES ? 0 : self->sizer.iterations;
}

/* The next value of `option` from `*index` on. Other arguments may be the program's own, so they
 * are left alone, and so is getopt's state. */
static const char *next_value(arguments given, const char *option, int *index)
{
    size_t length = strlen(option);
    while (*index < given.count) {
        const char *word = given.words[(*index)++];
        if (strncmp(word, option, length) != 0)
            continue;
        if (word[length] == '=')
            return word + length + 1;
        if (!word[length])
            return *index < given.count ? given.words[(*index)++] : "";
    }
    return NULL;
}

static bool has(arguments given, const char *option)
{
    int index = 1;
    return next_value(given, option, &index) != NULL;
}

static bool selected(arguments given, const char *name)
{
    int index = 1;
    for (const char *glob; (glob = next_value(given, "--filter", &index));)
        if (fnmatch(glob, name, 0) == 0)
            return true;
    return !has(given, "--filter");
}

static void set_dims(arguments given, myelin_entry *entry)
{
    int index = 1;
    for (const char *pair; (pair = next_value(given, "--dim", &index));) {
        char *name = myelin_copy(pair), *equals = strchr(name, '=');
        if (equals) {
            *equals = '\0';
            myelin_entry_override(entry, name, equals + 1);
        } else {
            myelin_fail_(entry, "--dim needs NAME=VALUE, not '%s'", pair);
        }
        free(name);
    }
}

static void print_inputs(const myelin_entry *entry)
{
    for (size_t i = 0; i < entry->input_count; i++) {
        const myelin_input *input = &entry->inputs[i];
        if (input->kind == MYELIN_DIM)
            printf("  %s=%lld", input->name, (long long)input->integer);
        else if (input->kind == MYELIN_REAL)
            printf("  %s=%g", input->name, input->real);
        else if (input->text)
            printf(input->kind == MYELIN_PARAM ? "  %s=%s" : "  (%s=%s is not used)", input->name,
                   input->text);
    }
    for (size_t i = 0; i < entry->counter_count; i++)
        printf("  %s: %g", entry->counters[i].name, entry->counters[i].value);
}

static myelin_outcome measure(arguments given, const struct myelin_case_ *definition, int width)
{
    sampler state = {.sizer = myelin_sizer_start(MYELIN_BATCH_NS),
                     .deadline_us = myelin_now_us() + TIME_LIMIT_US};
    myelin_entry entry = myelin_entry_start(next_batch, &state);
    set_dims(given, &entry);
    myelin_entry_run(&entry, definition);

    printf("%-*s", width, definition->name);
    if (entry.outcome == MYELIN_OK) {
        myelin_summary summary = myelin_summarize(state.samples_us, state.count);
        printf("  %10s  %10s  %7zu", myelin_time_label(summary.median).text,
               myelin_time_label(summary.mad).text, state.count);
        print_inputs(&entry);
        if (entry.untimed_work)
            printf("\n  warning: %s", entry.untimed_work);
    } else {
        printf("  %s: %s", entry.outcome == MYELIN_SKIPPED ? "skipped" : "failed", entry.reason);
    }
    putchar('\n');
    fflush(stdout);
    myelin_entry_free(&entry);
    return entry.outcome;
}

int myelin_by_hand(int argc, char **argv)
{
    arguments given = {argc, argv};
    if (has(given, "--help")) {
        printf("usage: %s [--list] [--filter GLOB]... [--dim NAME=VALUE]...\n"
               "Measures in this one process. For manifests and verdicts, use `myelin run`.\n",
               argv[0]);
        return 0;
    }
    size_t count = 0, chosen = 0, outcomes[3] = {0};
    const struct myelin_case_ *cases = myelin_cases(&count);
    int width = (int)strlen("case");
    for (size_t i = 0; i < count; i++) {
        chosen += selected(given, cases[i].name);
        if ((int)strlen(cases[i].name) > width)
            width = (int)strlen(cases[i].name);
    }
    if (!chosen) {
        fputs(count ? "myelin: --filter matches no case\n"
                    : "myelin: this program defines no case; add a MYELIN_BENCHMARK\n",
              stderr);
        return 2;
    }
    bool listing = has(given, "--list");
    if (!listing)
        printf("%-*s  %10s  %10s  %7s\n", width, "case", "median", "MAD", "samples");
    for (size_t i = 0; i < count; i++) {
        if (!selected(given, cases[i].name))
            continue;
        if (listing)
            puts(cases[i].name);
        else
            outcomes[measure(given, &cases[i], width)]++;
    }
    return outcomes[MYELIN_FAILED] ? 1 : outcomes[MYELIN_SKIPPED] == chosen ? 77 : 0;
}
