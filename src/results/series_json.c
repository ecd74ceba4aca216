#include "results/series_json.h"

#include "results/fields.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

static const field aggregates[] = {
    FIELD("median_us", NUMBER, myelin_summary, median),
    FIELD("mad_us", NUMBER, myelin_summary, mad),
    FIELD("relative_dispersion", NUMBER, myelin_summary, dispersion),
    FIELD("mean_us", NUMBER, myelin_summary, mean),
    FIELD("p50_us", NUMBER, myelin_summary, p50),
    FIELD("p95_us", NUMBER, myelin_summary, p95),
    FIELD("p99_us", NUMBER, myelin_summary, p99),
    FIELD("min_us", NUMBER, myelin_summary, min),
    FIELD("max_us", NUMBER, myelin_summary, max),
    {0},
};

static const char *samples_key(const series *self)
{
    return self->of == &time_metric ? "samples_us" : "values";
}

/* The first place of `value` among the sorted ones. */
static size_t rank_of(doubles sorted, double value)
{
    size_t low = 0;
    for (size_t high = sorted.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted.at[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The samples are stored sorted, so a block lists their indices. That is text, since as JSON
 * numbers they would double the time and memory that reading a manifest takes. */
static void write_blocks(cJSON *row, const series *self)
{
    text_builder builder;
    pool *scratch = pool_new();
    size_t *ties = pool_alloc(scratch, self->sorted.count, sizeof *ties);
    FILE *out = text_open(&builder);
    EACH (each, self->blocks) {
        fprintf(out, "%s%zu %zu:", each == self->blocks.at ? "" : "; ", each->process, each->pair);
        for (size_t i = each->first; i < each->first + each->count; i++) {
            size_t rank = rank_of(self->sorted, self->values.at[i]);
            fprintf(out, " %zu", rank + ties[rank]++);
        }
    }
    json_put_text(row, "order", text_close(scratch, &builder));
    pool_free(scratch);
}

static void write_totals(cJSON *row, const series *self)
{
    cJSON *iterations = json_put_array(row, "process_iterations"),
          *means = json_put_array(row, "process_means_us");
    EACH (each, self->blocks) {
        json_put_number(iterations, NULL, each->iterations);
        json_put_number(means, NULL, each->mean);
    }
}

/* As with the order, what does not fit the samples is passed over. */
static void read_totals(const cJSON *row, series *self)
{
    const cJSON *iterations = json_first(json_get(row, "process_iterations")),
                *mean = json_first(json_get(row, "process_means_us"));
    for (size_t i = 0; i < self->blocks.count && iterations && mean;
         i++, iterations = iterations->next, mean = mean->next) {
        double count = cJSON_GetNumberValue(iterations), time = cJSON_GetNumberValue(mean);
        if (count > 0 && time >= 0 && isfinite(count * time)) {
            self->blocks.at[i].iterations = count;
            self->blocks.at[i].mean = time;
        }
    }
}

void series_write(cJSON *row, const series *self)
{
    json_put(row, "samples", json_new_uint(self->sorted.count));
    cJSON *samples = json_put_array(row, samples_key(self));
    EACH (sample, self->sorted)
        json_put_number(samples, NULL, *sample);
    if (self->blocks.count)
        write_blocks(row, self);
    if (series_timed(self).iterations > 0)
        write_totals(row, self);
    if (self->of == &time_metric)
        fields_write(row, aggregates, &self->summary);
}

/* strtoul() would take a tenth of the time of reading a manifest. SIZE_MAX when there is none. */
static size_t next_index(const char **text)
{
    enum { MOST_DIGITS = 9 };
    const char *first = *text + (**text == ' '), *at = first;
    size_t value = 0;
    for (; *at >= '0' && *at <= '9' && at < first + MOST_DIGITS; at++)
        value = 10 * value + (size_t)(*at - '0');
    *text = at;
    return at > first ? value : SIZE_MAX;
}

/* The samples are the truth, so an order that does not list each of them once is passed over. */
static void put_in_order(pool *memory, const char *at, series *self)
{
    series ordered = *self;
    ordered.values = (doubles){pool_alloc(memory, self->count + 1, sizeof(double)), 0, 0};
    bool *taken = allocated(calloc(self->count + 1, sizeof *taken)), sound = true;
    for (; sound && *at; at += *at == ';') {
        block read = {.first = ordered.values.count};
        read.process = next_index(&at);
        read.pair = next_index(&at);
        for (sound = read.process != SIZE_MAX && read.pair != SIZE_MAX && *at++ == ':';
             sound && *at && *at != ';'; read.count++) {
            size_t index = next_index(&at);
            if ((sound = index < self->count && !taken[index])) {
                taken[index] = true;
                ordered.values.at[ordered.values.count++] = self->sorted.at[index];
            }
        }
        sound = sound && read.count;
        PUSH(memory, ordered.blocks, read);
    }
    free(taken);
    if (sound && ordered.values.count == self->count)
        *self = ordered;
}

bool series_read(pool *memory, cJSON *row, const char *path, const char *name, series *self,
                 fault *error)
{
    const char *key = samples_key(self);
    const cJSON *samples = json_get(row, key);
    bool may_be_negative = text_is(self->source, COUNTER_SOURCE);
    self->sorted.at = pool_alloc(memory, (size_t)cJSON_GetArraySize(samples) + 1, sizeof(double));
    JSON_EACH (sample, samples) {
        if (!cJSON_IsNumber(sample) || !isfinite(sample->valuedouble) ||
            (sample->valuedouble < 0 && !may_be_negative))
            return FAIL_IN(error, path, "case '%s': %s[%zu] is not a finite number%s", name, key,
                           self->sorted.count, may_be_negative ? "" : " of at least 0");
        self->sorted.at[self->sorted.count++] = sample->valuedouble;
    }
    self->count = self->sorted.count;
    if (json_get(row, "samples") && json_number(row, "samples") != (double)self->count)
        return FAIL_IN(error, path, "case '%s': \"samples\" says %g, but %s holds %zu", name,
                       json_number(row, "samples"), key, self->count);
    self->summary = myelin_summarize(self->sorted.at, self->count);
    self->values = self->sorted;
    if (json_text(row, "order"))
        put_in_order(memory, json_text(row, "order"), self);
    read_totals(row, self);
    /* As nodes they take ten times the memory. */
    cJSON_DeleteItemFromObjectCaseSensitive(row, key);
    cJSON_DeleteItemFromObjectCaseSensitive(row, "order");
    return true;
}

myelin_summary series_stored_summary(const cJSON *row)
{
    myelin_summary stored;
    fields_read(NULL, row, aggregates, &stored);
    return stored;
}

const char *series_contradicted(const cJSON *row, const series *times)
{
    for (const field *each = aggregates; each->key; each++) {
        double actual = *(const double *)((const char *)&times->summary + each->offset);
        if (fabs(json_number(row, each->key) - actual) > 1e-6 * fabs(actual) + 1e-9)
            return each->key;
    }
    return NULL;
}
