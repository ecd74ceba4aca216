#include "results/foreign.h"

#include "harness/common/batch.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

const foreign_format *foreign_format_of(const cJSON *document)
{
    const foreign_format *const formats[] = {&nvbench_format, &google_format, &hyperfine_format,
                                             &catch2_format};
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

static const char *without_number(pool *memory, const names *all, const char *name)
{
    const char *mark = strrchr(name, '#'),
               *plain = mark ? pool_slice(memory, name, (size_t)(mark - name)) : name;
    return mark && !mark[1 + strspn(mark + 1, "0123456789")] && names_get(all, plain) ? plain
                                                                                      : name;
}

void foreign_count_namesakes(pool *memory, run_result *run)
{
    names *counts = names_new(memory);
    EACH (each, run->cases)
        names_add(counts, each->name, pool_alloc(memory, 1, sizeof(size_t)));
    EACH (each, run->cases)
        ++*(size_t *)names_get(counts, without_number(memory, counts, each->name));
    EACH (each, run->cases) {
        const size_t *count = names_get(counts, without_number(memory, counts, each->name));
        if (*count < 2)
            continue;
        cJSON *parameters =
            json_own(memory, each->work.parameters ? json_new_copy(each->work.parameters)
                                                   : cJSON_CreateObject());
        json_put_number(parameters, "cases_of_this_name", (double)*count);
        each->work.parameters = parameters;
    }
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
        few += isnan(times->summary.dispersion) || times->count < MYELIN_DEFAULT_MIN_SAMPLES;
    }
    if (few)
        PUSH(memory, into->warnings,
             pool_format(memory, "%s: %zu case%s with fewer than %d samples; %s", path, few,
                         plural(few), MYELIN_DEFAULT_MIN_SAMPLES, format->more_samples));
    return true;
}
