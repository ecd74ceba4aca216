#include "report/formats.h"

#include "util/text.h"

void report_text(const report_target *to, const report *self)
{
    report_document shown = report_as_document(to->memory, self);
    render_text(to, &shown);
}

void report_markdown(const report_target *to, const report *self)
{
    report_document shown = report_as_document(to->memory, self);
    render_markdown(to, &shown);
}

void report_html(const report_target *to, const report *self)
{
    report_document shown = report_as_document(to->memory, self);
    render_html(to, &shown);
}

#define FORMAT_ROW(name) {#name, report_##name},
static const struct {
    const char *name;
    report_format *render;
} formats[] = {REPORT_FORMATS(FORMAT_ROW)};

strings report_format_names(pool *memory)
{
    strings all = {0};
    for (size_t i = 0; i < COUNT(formats); i++)
        PUSH(memory, all, formats[i].name);
    return all;
}

bool format_choose(pool *memory, strings known, const char *name, size_t *index, fault *error)
{
    for (*index = 0; *index < known.count; ++*index)
        if (!name || text_is(known.at[*index], name))
            return true;
    return FAIL(error, "unknown format '%s'; the formats are %s", name,
                text_join(memory, known, ", "));
}

report_format *report_format_named(pool *memory, const char *name, fault *error)
{
    size_t index = 0;
    return format_choose(memory, report_format_names(memory), name, &index, error)
               ? formats[index].render
               : NULL;
}
