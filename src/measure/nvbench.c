/* An NVBench program. A launch runs every case on the first visible device, and serves each once.
 */
#include "measure/launcher.h"

#include "base/text.h"

static strings unusable_keys(pool *memory)
{
    return text_split(memory, "warmup seed cache pin", " ");
}

static bool run_all(subject *self, double timeout_us, manifest_case *ended)
{
    self->latest =
        launcher_collect(self, STRINGS("--devices", "0"), "--jsonbin", timeout_us, ended);
    self->launches++;
    return self->latest != NULL;
}

/* Case names come only with results. */
static bool list(subject *self, const char *benchmark, fault *error)
{

    if (!gpu_watch_take_first(self->watch, error)) {
        self->no_gpu = pool_format(self->memory, "there is no usable GPU: %s", error->text);
        PUSH(self->memory, self->found.cases, (listed_case){benchmark, "", 0});
        return true;
    }
    manifest_case ended;
    if (!run_all(self, self->list_timeout_us, &ended))
        return FAIL_IN(error, self->plan.command.at[0], "%s; is it an NVBench program?%s%s",
                       ended.reason, ended.output ? "\n" : "", ended.output ? ended.output : "");
    EACH (each, self->latest->cases)
        PUSH(self->memory, self->found.cases, (listed_case){each->name, "", 0});
    return true;
}

static manifest_case launch(subject *self, trial *which, size_t wanted)
{
    (void)wanted;
    manifest_case ended;
    /* The driver has threads of its own, so it is never pinned. */
    which->threaded = true;
    if (self->no_gpu)
        return (manifest_case){.outcome = self->watch->required ? CASE_FAILED : CASE_SKIPPED,
                               .reason = self->no_gpu};
    if ((which->processes >= self->launches || !self->latest) &&
        !run_all(self, which->run.timeout.number, &ended))
        return ended;
    return launcher_pick(self->latest, which->which.name);
}

const launcher nvbench_launcher = {"nvbench", "nvbench_cold", unusable_keys, list, launch};
