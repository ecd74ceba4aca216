#include "results/foreign.h"

#include "harness/common/batch.h"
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

const char *foreign_own_name(pool *memory, names *taken, const char *name)
{
    const char *own = name;
    for (size_t *count = names_get(taken, name); names_get(taken, own);)
        own = pool_format(memory, "%s#%zu", name, ++*count + 1);
    names_add(taken, own, pool_alloc(memory, 1, sizeof(size_t)));
    return own;
}

bool foreign_read(pool *memory, const foreign_format *format, const cJSON *document,
                  const char *path, run_result *into, fault *error)
{
    if (!format->read(memory, document, path, into, error))
        return false;
    size_t few = 0;
    EACH (read, into->cases) {
        series *times = case_times(read);
        if (read->ending != CASE_MEASURED)
            *times = series_of(&time_metric);
        if (read->ending != CASE_MEASURED || read->how.unfit)
            continue;
        /* With no samples it must have an aggregate, or NaN would go on as if it were a time. */
        bool sound =
            times->values.count || (isfinite(times->summary.median) && times->summary.median >= 0);
        EACH (sample, times->values)
            sound &= isfinite(*sample) && *sample >= 0;
        if (!sound)
            return FAIL_IN(error, path,
                           "case '%s' has a time that is not a finite number of at least 0",
                           read->name);
        EACH (each, read->series)
            if (each->values.count)
                series_summarize(memory, each);
        few += times->values.count < MYELIN_DEFAULT_MIN_SAMPLES;
    }
    if (few)
        PUSH(memory, into->warnings,
             pool_format(memory, "%s: %zu case%s with fewer than %d samples; %s", path, few,
                         plural(few), MYELIN_DEFAULT_MIN_SAMPLES, format->more_samples));
    return true;
}
