#include "gpu/gates/gate.h"

#include "gpu/gates/stream.h"
#include "util/text.h"

#include <inttypes.h>

enum { DEFAULT_LINES = 5 };

/* The entries of `ranges` come first, in their order. */
typedef LIST(json_field) field_list;

static void check_line(gate_run *run, place at, void *context)
{
    const field_list *fields = context;
    for (size_t i = 0; i < fields->count; i++) {
        const json_field *field = &fields->at[i];
        const setting *range =
            i < run->self->entries.count ? &run->self->entries.at[i].value : NULL;
        double value = range ? json_field_number(field) : 0;
        if (field->found == FIELD_ABSENT)
            gate_error(run, at, "the field '%s' is missing", field->path);
        else if (range && field->found != FIELD_NUMBER)
            gate_error(run, at, "'%s' must be a number from %g to %g, and is %s", field->path,
                       range->number, range->high,
                       field->found == FIELD_NULL ? "null" : "no number");
        else if (range && (value < range->number || value > range->high))
            gate_error(run, at, "'%s' is %.10g, outside [%g, %g]", field->path, value,
                       range->number, range->high);
    }
}

static field_list wanted_fields(const gate_run *run)
{
    const setting *listed = &run->self->settings.fields;
    strings paths = {0},
            required = listed->given ? listed->list : STRINGS("timestamp", "gpu_mem", "cpu_util");
    EACH (entry, run->self->entries)
        PUSH(run->memory, paths, entry->name);
    EACH (path, required)
        if (!strings_have(paths, *path))
            PUSH(run->memory, paths, *path);
    field_list fields = {0};
    EACH (path, paths)
        PUSH(run->memory, fields, (json_field){.path = *path});
    return fields;
}

bool check_ndjson(gate_run *run)
{
    const gate_settings *given = &run->self->settings;
    uint64_t expected = given->lines.given ? given->lines.whole : DEFAULT_LINES;
    field_list fields = wanted_fields(run);
    strings monitor = STRINGS("myelin", "monitor", "--interval", "100ms", "--samples",
                              pool_format(run->memory, "%" PRIu64, expected));
    stream_request request = {given->command.given ? given->command.list : monitor, fields.at,
                              fields.count, check_line, &fields};
    stream_summary summary;
    if (!stream_read(run, &request, &summary))
        return false;
    json_put(run->result.details, "lines", json_new_uint(summary.lines));
    json_put(run->result.details, "expected_lines", json_new_uint(expected));
    run->result.summary = pool_format(run->memory, "%zu line%s with %zu field%s", summary.lines,
                                      plural(summary.lines), fields.count, plural(fields.count));
    /* Not through gate_error(), so that a flood of bad lines can't push it out. */
    if (summary.whole && summary.lines != expected)
        diagnostics_add(
            run->memory, &run->result.found, true,
            (place){summary.name, summary.lines > expected ? expected + 1 : summary.lines, 0},
            "the stream has %zu line%s, and the contract expects %" PRIu64 "; %s", summary.lines,
            plural(summary.lines), expected,
            !summary.lines             ? "it is empty"
            : summary.lines < expected ? "did its writer stop early, or not flush?"
                                       : "is something else writing to it?");
    return true;
}
