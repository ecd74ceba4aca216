/* What was measured, as a manifest. */
#include "measure/subject.h"

#include "util/text.h"

static const cJSON *describe(const subject *self, const trial *which)
{
    cJSON *facts = json_own(self->memory, cJSON_CreateObject());
    if (which->definition->line) {
        cJSON *source = json_put_object(facts, "source");
        json_put_text(source, "file",
                      provenance_source(self->memory, &self->built, which->definition->file));
        json_put(source, "line", json_new_int(which->definition->line));
    }
    if (which->result.outcome != CASE_MEASURED)
        return facts;
    strings unknown = STRINGS("kernel_variant", "seed", "flops", "bytes", "items", "cache");
    EACH (name, unknown)
        json_put_text(facts, *name, NULL);
    json_put_text(facts, "timer", which->on_gpu ? "cuda_events" : "monotonic");
    json_put_bool(facts, "threaded", which->threaded);
    if (which->on_gpu && !self->launched) {
        json_put_text(facts, "cache", which->run.cache.whole == CACHE_WARM ? "warm" : "cold");
        json_put_bool(facts, "stream_blocked", true);
    }
    if (which->clash)
        json_put_text(facts, "took_turns", which->clash);
    json_put(facts, "warmup", json_new_uint(which->run.warmup.whole));
    json_put(facts, "batch_iterations", json_new_uint(which->iterations));
    json_put(facts, "processes", json_new_uint(which->processes));
    json_put_bool(facts, "pinned", which->pinned);
    JSON_EACH (fact, which->result.facts)
        json_put(facts, fact->string, json_new_copy(fact));
    if (which->on_gpu && !self->is_smoke)
        gpu_health_describe(&which->health, self->watch, facts);
    return facts;
}

const manifest *subject_manifest(const subject *self, cJSON *head, const run_settings *run)
{
    cJSON *settings = json_put_object(head, "run");
    json_put(settings, "warmup", json_new_uint(run->warmup.whole));
    json_put(settings, "samples", json_new_uint(run->samples.whole));
    json_put(settings, "seed", json_new_uint(run->seed.whole));
    json_put(head, "filtered_out", json_new_strings(self->filtered_out));
    gpu_watch_describe(self->watch, head);
    manifest *made = pool_alloc(self->memory, 1, sizeof *made);
    made->head = head;
    EACH (which, self->trials) {
        const entry_result *result = &which->result;
        doubles samples = result->outcome == CASE_MEASURED ? which->samples : (doubles){0};
        PUSH(self->memory, made->cases,
             (manifest_case){which->which.name, result->outcome, result->reason, result->output,
                             describe(self, which), samples, samples.count,
                             myelin_summarize(samples.at, samples.count), NULL});
    }
    return made;
}
