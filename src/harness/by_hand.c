/* A benchmark started without the runner: one process, so gdb, perf and ncu see everything. */
#include "harness/modes.h"

#include "harness/common/clock.h"
#include "harness/common/number.h"
#include "harness/common/summary.h"
#include "harness/entry.h"
#include "harness/memory.h"
#include "harness/registry.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define TIME_LIMIT_US 10e6

typedef struct {
    enum { WARMING, SIZING, SAMPLING } phase;
    myelin_sizer sizer;
    double began_us, time_us; /* the second is 0 without --time */
    size_t count;
    double samples_us[MYELIN_DEFAULT_SAMPLES];
} sampler;

typedef struct {
    int count;
    char **words;
} arguments;

/* A case with the dimensions that a filter gives it, as "/name=value" for each. */
typedef struct {
    const struct myelin_case_ *definition;
    const char *dims;
} turn;

typedef struct {
    turn *at;
    size_t count;
} turns;

/* With --time, the samples that are kept are spread over that time. */
static uint64_t next_batch(void *context, const myelin_batch_time *last)
{
    sampler *self = context;
    double now_us = myelin_now_us();
    if (!last) {
        self->began_us = now_us;
        return self->time_us > 0 ? 1 : MYELIN_DEFAULT_WARMUP;
    }
    double spent_us = now_us - self->began_us;
    if (self->phase == WARMING)
        self->phase = SIZING;
    else if (self->phase == SIZING)
        self->phase = myelin_sizer_settle(&self->sizer, *last) ? SAMPLING : SIZING;
    else if (spent_us * MYELIN_DEFAULT_SAMPLES >= self->time_us * (double)(self->count + 1))
        self->samples_us[self->count++] =
            (double)last->timed_ns / 1e3 / (double)self->sizer.iterations;
    bool late = self->time_us > 0
                    ? self->count && spent_us > self->time_us
                    : self->count >= MYELIN_DEFAULT_MIN_SAMPLES && spent_us > TIME_LIMIT_US;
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

/* A report names a case "function/dim=value/dim=value". Returns where the next dimension starts, or
 * the end: a value may have slashes of its own. */
static const char *next_dim(const char *name)
{
    for (name += strcspn(name, "/"); *name; name += 1 + strcspn(name + 1, "/"))
        if (name[1 + strcspn(name + 1, "/=")] == '=')
            break;
    return name;
}

static void set_dim(myelin_entry *entry, const char *pair, size_t length)
{
    char *name = myelin_copy(pair);
    name[length] = '\0';
    char *equals = strchr(name, '=');
    if (equals) {
        *equals = '\0';
        myelin_entry_override(entry, name, equals + 1);
    } else {
        myelin_fail_(entry, "--dim needs NAME=VALUE, not '%s'", pair);
    }
    free(name);
}

static void set_dims(arguments given, const char *dims, myelin_entry *entry)
{
    for (const char *end; *dims; dims = end) {
        end = next_dim(dims + 1);
        set_dim(entry, dims + 1, (size_t)(end - dims - 1));
    }
    int index = 1;
    for (const char *pair; (pair = next_value(given, "--dim", &index));)
        set_dim(entry, pair, strlen(pair));
}

static void add_turn(turns *all, const struct myelin_case_ *definition, const char *dims)
{
    for (size_t i = all->count; i-- > 0 && all->at[i].definition == definition;)
        if (strcmp(all->at[i].dims, dims) == 0)
            return;
    all->at = myelin_resize(all->at, (all->count + 1) * sizeof *all->at);
    all->at[all->count++] = (turn){definition, dims};
}

static turns choose(arguments given, const struct myelin_case_ *cases, size_t count)
{
    turns chosen = {0};
    for (size_t i = 0; i < count; i++) {
        if (!has(given, "--filter"))
            add_turn(&chosen, &cases[i], "");
        int index = 1;
        for (const char *filter; (filter = next_value(given, "--filter", &index));) {
            const char *dims = next_dim(filter);
            char *glob = myelin_copy(filter);
            glob[dims - filter] = '\0';
            if (fnmatch(glob, cases[i].name, 0) == 0)
                add_turn(&chosen, &cases[i], dims);
            free(glob);
        }
    }
    return chosen;
}

/* 0 if it is not given, and NaN if it is no time. */
static double time_asked(arguments given)
{
    static const struct {
        const char *name;
        double us;
    } units[] = {{"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}, {"min", 60e6}};
    int index = 1;
    const char *text = next_value(given, "--time", &index);
    if (!text)
        return 0;
    size_t digits = strspn(text, "0123456789.");
    char *number = myelin_copy(text);
    number[digits] = '\0';
    double value = 0, time_us = NAN;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcasecmp(text + digits + strspn(text + digits, " "), units[i].name) == 0 &&
            myelin_parse_real(number, &value) && value > 0)
            time_us = value * units[i].us;
    free(number);
    return time_us;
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

static myelin_outcome measure(arguments given, turn which, double time_us, int width)
{
    const struct myelin_case_ *definition = which.definition;
    sampler state = {.sizer = myelin_sizer_start(MYELIN_BATCH_NS), .time_us = time_us};
    myelin_entry entry = myelin_entry_start(next_batch, &state);
    set_dims(given, which.dims, &entry);
    myelin_entry_run(&entry, definition);

    printf("%-*s", width, definition->name);
    if (entry.outcome == MYELIN_OK) {
        myelin_summary summary = myelin_summarize(state.samples_us, state.count);
        printf("  %10s  %10s  %7zu", myelin_time_label(summary.median).text,
               myelin_time_label(summary.mad).text, state.count);
        print_inputs(&entry);
    } else {
        printf("  %s: %s", entry.outcome == MYELIN_SKIPPED ? "skipped" : "failed", entry.reason);
    }
    putchar('\n');
    fflush(stdout);
    myelin_entry_free(&entry);
    return entry.outcome;
}

static int run_turns(arguments given, turns chosen, double time_us)
{
    size_t outcomes[3] = {0};
    int width = (int)strlen("case");
    for (size_t i = 0; i < chosen.count; i++)
        if ((int)strlen(chosen.at[i].definition->name) > width)
            width = (int)strlen(chosen.at[i].definition->name);
    bool listing = has(given, "--list");
    if (!listing)
        printf("%-*s  %10s  %10s  %7s\n", width, "case", "median", "MAD", "samples");
    for (size_t i = 0; i < chosen.count; i++) {
        if (listing)
            printf("%s%s\n", chosen.at[i].definition->name, chosen.at[i].dims);
        else
            outcomes[measure(given, chosen.at[i], time_us, width)]++;
    }
    return outcomes[MYELIN_FAILED] ? 1 : outcomes[MYELIN_SKIPPED] == chosen.count ? 77 : 0;
}

int myelin_by_hand(int argc, char **argv)
{
    arguments given = {argc, argv};
    if (has(given, "--help")) {
        printf("usage: %s [--list] [--filter GLOB]... [--dim NAME=VALUE]... [--time TIME]\n"
               "Measures in this one process. For manifests and verdicts, use `myelin run`.\n",
               argv[0]);
        return 0;
    }
    size_t count = 0;
    const struct myelin_case_ *cases = myelin_cases(&count);
    turns chosen = choose(given, cases, count);
    double time_us = time_asked(given);
    const char *trouble = !count          ? "this program defines no case; add a MYELIN_BENCHMARK"
                          : !chosen.count ? "--filter matches no case"
                          : isnan(time_us)
                              ? "--time needs a time with its unit, such as 5s or 200ms"
                              : NULL;
    if (trouble)
        fprintf(stderr, "myelin: %s\n", trouble);
    int code = trouble ? 2 : run_turns(given, chosen, time_us);
    free(chosen.at);
    return code;
}
