#include "compare/warnings.h"

#include "util/text.h"

#include <math.h>
#include <string.h>

/* A little more than the largest change that moving the same code has been seen to cause. */
#define LAYOUT_EFFECT 0.3

#define WARN(...) PUSH(memory, self->warnings, pool_format(memory, __VA_ARGS__))

static const cJSON *provenance_of(const run_result *run, const char *section, const char *name)
{
    return json_get(json_get(run->provenance, section), name);
}

static void warn_of_gpu(pool *memory, comparison *self, const contract *terms,
                        const run_result *current)
{
    strings waiting = {0}, apart = {0};
    const char *clash = NULL;
    EACH (each, current->cases) {
        if (each->how.stream_blocked == ANSWER_NO)
            PUSH(memory, waiting, each->name);
        if (each->how.took_turns)
            PUSH(memory, apart, each->name);
        clash = clash ? clash : each->how.took_turns;
    }
    if (clash)
        PUSH(memory, self->notes,
             pool_format(memory, "the sides took turns on the GPU for %s, since together: %s",
                         text_some(memory, apart, 5), clash));
    if (waiting.count)
        WARN("the loop waits for the GPU, so the time includes launch delay: %s",
             text_some(memory, waiting, 5));
    const char *used = cJSON_GetStringValue(provenance_of(current, "device", "name")),
               *profiled = terms->hardware ? terms->hardware->gpu_model : NULL;
    if (used && profiled && !text_is(used, profiled))
        WARN("the hardware profile is of %s, and this run used %s; run `myelin calibrate`",
             profiled, used);
}

static void warn_of_baseline(pool *memory, comparison *self, const run_result *const runs[SIDES])
{
    static const char *const sides[SIDES] = {"baseline", "current run"};
    strings_append(memory, &self->warnings, runs[OLD]->warnings);
    for (int side = OLD; side < SIDES; side++) {
        const cJSON *lock = provenance_of(runs[side], "power_clock", "locked_clock_mhz");
        if (lock && !provenance_of(runs[!side], "power_clock", "locked_clock_mhz"))
            WARN("the GPU's clock was locked at %s MHz in the %s, and not seen to be in the %s; if "
                 "that changed, accept a new baseline",
                 json_show(memory, lock), sides[side], sides[!side]);
        if (!provenance_of(runs[side], "toolchain", "opt_level"))
            WARN("the %s has no provenance for its %s not checked", sides[side],
                 runs[side]->provenance ? "build, so compilers and flags were"
                                        : "build or machine, so they were");
    }
}

static void warn_of_pairs(pool *memory, comparison *self, const run_result *const runs[SIDES])
{
    const char *hash = json_text(runs[NEW]->provenance, "program_hash");
    if (hash && text_is(hash, json_text(runs[OLD]->provenance, "program_hash")))
        PUSH(memory, self->notes, "the two programs and their project libraries are identical");
    bool may_be_layout = false;
    EACH (row, self->cases) {
        may_be_layout |= row->verdict == VERDICT_FAIL && row->relative_delta < LAYOUT_EFFECT;
        if (row->total_is_over && row->verdict != VERDICT_FAIL)
            WARN("%s: a typical iteration changed by %+.1f%%, but the total time by %+.1f%%, so "
                 "some iterations have become much slower",
                 row->name, 100 * row->relative_delta, 100 * row->total_delta);
    }
    const cJSON *flags = provenance_of(runs[NEW], "toolchain", "flags");
    if (may_be_layout && flags && !strstr(json_show(memory, flags), "-falign-functions"))
        WARN("functions are not aligned, so an unrelated edit can cause a change of this size; "
             "turn MYELIN_ALIGN_FUNCTIONS on");
}

static void warn_of_hidden_doublings(pool *memory, comparison *self)
{
    strings hidden = {0};
    EACH (row, self->cases)
        if (verdict_is_class(row->verdict) && row->budget.absolute > 0 &&
            row->side[OLD].median <= row->budget.absolute)
            PUSH(memory, hidden, row->name);
    if (hidden.count)
        WARN("so short that the absolute budget hides a doubling: %s; lower budget.absolute or do "
             "more work in an iteration",
             text_some(memory, hidden, 5));
}

void warnings_add(pool *memory, comparison *self, const contract *terms,
                  const run_result *const runs[SIDES])
{
    strings_append(memory, &self->warnings, runs[NEW]->warnings);
    warn_of_gpu(memory, self, terms, runs[NEW]);
    if (terms->hardware_excuse)
        WARN("the hardware profile was passed over: %s", terms->hardware_excuse);
    if (text_is(cJSON_GetStringValue(provenance_of(runs[NEW], "toolchain", "opt_level")), "0"))
        WARN("the build is unoptimised, so its times say little; configure with "
             "-DCMAKE_BUILD_TYPE=Release");
    if (runs[OLD])
        (self->paired ? warn_of_pairs : warn_of_baseline)(memory, self, runs);
    warn_of_hidden_doublings(memory, self);
}
