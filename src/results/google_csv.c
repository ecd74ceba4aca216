#include "results/google_csv.h"

#include "harness/common/number.h"
#include "util/csv.h"
#include "util/text.h"

#include <string.h>
#include <strings.h>

const char *google_csv_find(buffer text)
{
    for (const char *line = text.bytes; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        const char *name = line + (*line == '"');
        if (strncasecmp(name, "name", strlen("name")) != 0)
            continue;
        const char *gap = name + strlen("name"), *next = gap + strspn(gap, ",;\t\"");
        if (next > gap && !strncasecmp(next, "iterations", strlen("iterations")))
            return line;
    }
    return NULL;
}

static bool add_row(pool *memory, strings heads, const csv_reader *row, cJSON *rows, fault *error)
{
    cJSON *made = cJSON_CreateObject();
    json_put(rows, NULL, made);
    for (size_t i = 0; i < heads.count && i < row->cells.count; i++) {
        const char *head = heads.at[i], *cell = row->cells.at[i];
        double number = 0;
        if (!*cell)
            continue;
        if (text_is(head, "time_unit"))
            json_put_text(made, head, text_lower(pool_copy(memory, cell)));
        else if (strings_have(STRINGS("name", "label", "error_message"), head))
            json_put_text(made, head, cell);
        else if (text_is(head, "error_occurred"))
            /* It says false for a case that was skipped with a message. */
            json_put(made, text_is(text_lower(pool_copy(memory, cell)), "true") ? head : "skipped",
                     cJSON_CreateTrue());
        else if (myelin_parse_real(cell, &number))
            json_put_number(made, head, number);
        else if (text_ends(head, "_time"))
            return FAIL_AT(error, ((place){row->path, row->line, 0}), "%s is '%s', and no number",
                           head, cell);
    }
    json_put_text(made, "skip_message", json_text(made, "error_message"));
    return true;
}

cJSON *google_csv_read(pool *memory, const char *path, buffer text, fault *error)
{
    const char *table = google_csv_find(text);
    csv_reader reader;
    if (!csv_open_text(memory, path,
                       (buffer){(char *)table, text.size - (size_t)(table - text.bytes)}, &reader,
                       error))
        return NULL;
    for (const char *at = text.bytes; at < table; at++)
        reader.lines += *at == '\n';
    strings heads = {0};
    if (!csv_next(&reader, error))
        return NULL;
    /* The columns of counters follow the library's own, and are named as the user has spelt them.
     */
    strings fixed =
        STRINGS("name", "iterations", "real_time", "cpu_time", "time_unit", "bytes_per_second",
                "items_per_second", "label", "error_occurred", "error_message");
    EACH (cell, reader.cells) {
        const char *lower = text_lower(pool_copy(memory, *cell));
        PUSH(memory, heads,
             strings_have(fixed, lower) && !strings_have(heads, lower) ? lower
                                                                       : pool_copy(memory, *cell));
    }
    cJSON *document = json_own(memory, cJSON_CreateObject()), *rows = cJSON_CreateArray();
    json_put(document, "context", cJSON_CreateObject());
    json_put(document, "benchmarks", rows);
    while (csv_next(&reader, error)) {
        if (!reader.cells.count)
            return document;
        if (!add_row(memory, heads, &reader, rows, error))
            return NULL;
    }
    return NULL;
}
