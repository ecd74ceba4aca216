#include "results/foreign.h"

#include "common/batch.h"
#include "util/text.h"

#include <math.h>

const foreign_format *foreign_format_of(const cJSON *document)
{
    const foreign_format *const formats[] = {&nvbench_format, &google_format, &hyperfine_format};
    for (size_t i = 0; i < COUNT(formats); i++)
        if (formats[i]->recognises(document))
            return formats[i];
    return NULL;
}

manifest_case foreign_case(pool *memory, const char *name)
{
    return (manifest_case){.name = name,
                           .facts = json_own(memory, cJSON_CreateObject()),
                           .summary = myelin_summarize(NULL, 0)};
}

bool foreign_read(pool *memory, const foreign_format *format, const cJSON *document,
                  const char *path, manifest *into, fault *error)
{
    if (!format->read(memory, document, path, into, error))
        return false;
    size_t few = 0;
    EACH (read, into->cases) {
        if (read->outcome != CASE_MEASURED) {
            read->samples.count = read->count = 0;
            read->summary = myelin_summarize(NULL, 0);
            continue;
        }
        EACH (sample, read->samples)
            if (!isfinite(*sample) || *sample < 0)
                return FAIL_IN(error, path,
                               "case '%s' has a time that is not a finite number of at least 0",
                               read->name);
        if (read->samples.count) {
            read->count = read->samples.count;
            read->summary = myelin_summarize(read->samples.at, read->count);
        }
        few += !json_get(read->facts, "unfit") && read->samples.count < MYELIN_DEFAULT_MIN_SAMPLES;
    }
    if (few)
        PUSH(memory, into->warnings,
             pool_format(memory, "%s: %zu case%s with fewer than %d samples; %s", path, few,
                         plural(few), MYELIN_DEFAULT_MIN_SAMPLES, format->more_samples));
    return true;
}
