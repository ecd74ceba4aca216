/* An NVBench program. A launch runs every case on the first visible device, and serves each once.
 */
#include "measure/launcher.h"

#include "base/text.h"

static const char *const unusable_keys[] = {"warmup", "seed", "cache", "pin", NULL};

static bool run_all(subject *self, double timeout_us, manifest_case *ended)
{
    self->launched->latest =
        launcher_collect(self, STRINGS("--devices", "0"), "--jsonbin", timeout_us, ended);
    self->launched->count++;
    return self->launched->latest != NULL;
}

/* Case names come only with results. */
static bool list(subject *self, const char *benchmark, fault *error)
{

    if (!gpu_watch_take_first(self->watch, error)) {
        self->launched->no_gpu =
            pool_format(self->memory, "there is no usable GPU: %s", error->text);
        PUSH(self->memory, self->found.cases, (listed_case){benchmark, "", 0});
        return true;
    }
    manifest_case ended;
    if (!run_all(self, self->launched->list_timeout_us, &ended))
        return FAIL_IN(error, self->plan.command.at[0], "%s; is it an NVBench program?%s%s",
                       ended.reason, ended.output ? "\n" : "", ended.output ? ended.output : "");
    EACH (each, self->launched->latest->cases)
        PUSH(self->memory, self->found.cases, (listed_case){each->name, "", 0});
    return true;
}

static manifest_case launch(subject *self, trial *which, size_t wanted)
{
    (void)wanted;
    manifest_case ended;
    /* The driver has threads of its own, so it is never pinned. */
    which->threaded = true;
    if (self->launched->no_gpu)
        return (manifest_case){.outcome = self->watch->required ? CASE_FAILED : CASE_SKIPPED,
                               .reason = self->launched->no_gpu};
    if ((which->processes >= self->launched->count || !self->launched->latest) &&
        !run_all(self, which->run.timeout.number, &ended))
        return ended;
    return launcher_pick(self->launched->latest, which);
}

const launcher nvbench_launcher = {"nvbench", "nvbench_cold", unusable_keys, list, launch};
