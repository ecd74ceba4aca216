#include "measure/launcher.h"

#include "common/clock.h"
#include "linux/cleaner.h"
#include "linux/process.h"
#include "linux/thread.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void release(void *state)
{
    pool_free(((launches *)state)->memory);
}

void launcher_forget(subject *self)
{
    release(self->launched);
    self->launched->memory = pool_new();
}

static bool choose_kind(subject *self, fault *error)
{
    const launcher *const all[] = {&google_launcher, &nvbench_launcher, &command_launcher};
    self->launched = pool_alloc(self->memory, 1, sizeof *self->launched);
    self->launched->memory = pool_new();
    pool_adopt(self->memory, release, self->launched);
    for (size_t i = 0; i < COUNT(all); i++)
        if (text_is(all[i]->name, self->harness))
            self->launched->kind = all[i];
    return self->launched->kind ||
           FAIL(error,
                "unknown harness '%s'; the harnesses are myelin, google, nvbench and command",
                self->harness);
}

static bool check_run_keys(const subject *self, const run_settings *run, fault *error)
{
    strings unusable = strings_of(self->launched->kind->unusable_keys);
    for (const key *described = run_keys; described->name; described++) {
        const setting *value = (const setting *)((const char *)run + described->offset);
        if (value->given && strings_have(unusable, described->name))
            return FAIL_AT(error, value->at, "'%s' does not apply to the harness %s",
                           described->name, self->launched->kind->name);
    }
    return true;
}

/* Only a program that the build links to shared libraries is asked. */
static strings loaded_files(const subject *self)
{
    fault ignored;
    provenance built;
    return provenance_load(self->memory, self->found.program, (strings){0}, &built, &ignored) &&
                   json_first(json_get(built.built, "libraries"))
               ? process_linked_files(self->memory, self->found.program, self->plan.environment)
               : (strings){0};
}

bool launcher_open(subject *self, const contract *terms, const char *benchmark, fault *error)
{
    if (!choose_kind(self, error) || !check_run_keys(self, &terms->top.run, error))
        return false;
    EACH (rule, terms->rules) {
        if (rule->settings.dims.given)
            return FAIL_AT(error, rule->settings.dims.at, "'dims' does not apply to the harness %s",
                           self->launched->kind->name);
        if (!check_run_keys(self, &rule->settings.run, error))
            return false;
    }
    const char *word = self->plan.command.at[0],
               *path = strchr(word, '/') ? word : folders_find_program(self->memory, word);
    if (!path || !(self->found.program = path_real(self->memory, path)))
        return FAIL_IN(error, word, "cannot run: there is no such program");
    self->found.loaded = loaded_files(self);
    self->launched->run = &terms->top.run;
    return self->launched->kind->list(self, benchmark, error);
}

child_plan launcher_plan(const subject *self, strings more)
{
    child_plan plan = {.environment = self->plan.environment};
    strings_append(self->memory, &plan.command, self->plan.command);
    strings_append(self->memory, &plan.command, more);
    return plan;
}

bool launcher_run(subject *self, child_plan plan, double timeout_us, child_result *result,
                  manifest_case *ended)
{
    fault error;
    *result = (child_result){.log = ""};
    bool ran = child_run(self->launched->memory, &plan, timeout_us, result, &error);
    if (!ran || result->status)
        *ended =
            (manifest_case){.outcome = CASE_FAILED,
                            .reason = ran ? child_ending(self->memory, result->status)
                                          : pool_copy(self->memory, error.text),
                            .output = *result->log ? pool_copy(self->memory, result->log) : NULL};
    return ran && !result->status;
}

const manifest *launcher_collect(subject *self, child_plan plan, const char *option,
                                 double timeout_us, manifest_case *ended)
{
    pool *memory = self->memory;
    fault error;
    const char *folder = cleaner_scratch(&error);
    if (!folder) {
        *ended = (manifest_case){.outcome = CASE_FAILED, .reason = pool_copy(memory, error.text)};
        return NULL;
    }
    const char *path = path_join(memory, folder, "results.json");
    strings_append(memory, &plan.command,
                   text_ends(option, "=") ? STRINGS(pool_format(memory, "%s%s", option, path))
                                          : STRINGS(option, path));
    child_result result;
    const manifest *results = NULL;
    if (launcher_run(self, plan, timeout_us, &result, ended) &&
        !(results = manifest_load(self->launched->memory, path, &error)))
        *ended = (manifest_case){
            .outcome = CASE_FAILED,
            .reason = pool_format(memory, "its result file: %s", error.text + error.cause)};

    return results;
}

const manifest_case *launcher_find(const manifest *results, const trial *which)
{
    const char *name = which->which.name;
    size_t listed = which->which.function;
    if (listed < results->cases.count && text_is(results->cases.at[listed].name, name))
        return &results->cases.at[listed];
    EACH (each, results->cases)
        if (text_is(each->name, name))
            return each;
    return NULL;
}

manifest_case launcher_pick(const manifest *results, const trial *which)
{
    const manifest_case *found = launcher_find(results, which);
    return found ? *found
                 : (manifest_case){.outcome = CASE_FAILED,
                                   .reason = "the program's results do not have it"};
}

static double children_us(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e6 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void keep_ending(const subject *self, trial *which, const manifest_case *got)
{
    if (which->result.facts && got->outcome <= which->result.outcome)
        return;
    cJSON *said =
        json_own(self->memory, got->facts ? json_new_copy(got->facts) : cJSON_CreateObject());
    if (!json_get(said, "timer"))
        json_put_text(said, "timer", self->launched->kind->timer);
    json_put_text(said, "batch_iterations", NULL);
    if (strings_have(strings_of(self->launched->kind->unusable_keys), "warmup"))
        json_put_text(said, "warmup", NULL);
    which->result =
        (entry_result){.outcome = got->outcome,
                       .reason = got->reason ? pool_copy(self->memory, got->reason) : NULL,
                       .output = got->output,
                       .facts = said};
}

size_t launcher_sample(subject *self, trial *which, size_t wanted, int cpu)
{
    /* The child inherits the runner's affinity. With `pin: auto`, the first launch is free, and
     * more CPU time than wall time shows threads. */
    uint64_t pin = which->run.pin.whole;
    which->pinned =
        (pin == PIN_ALWAYS || (pin == PIN_AUTO && which->processes && !which->threaded)) &&
        myelin_pin(cpu) >= 0;
    double began_us = myelin_now_us(), used_us = children_us();
    manifest_case got = self->launched->kind->launch(self, which, wanted);
    myelin_unpin();
    if (!which->processes++)
        which->threaded |= children_us() - used_us > 1.1 * (myelin_now_us() - began_us);
    keep_ending(self, which, &got);
    if (got.outcome != CASE_MEASURED || isnan(got.summary.median))
        return 0;
    /* Evenly over the sorted samples, so that fewer keep their distribution. */
    size_t count = got.samples.count < wanted ? got.samples.count : wanted;
    for (size_t i = 0; i < count; i++)
        PUSH(self->memory, which->samples,
             got.samples.at[(2 * i + 1) * got.samples.count / (2 * count)]);
    if (!count)
        PUSH(self->memory, which->samples, fmax(got.summary.median, 0));
    return count ? count : 1;
}
