#include "report/formats.h"

#include "util/text.h"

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

report_format *report_format_named(pool *memory, const char *name, fault *error)
{
    for (size_t i = 0; i < COUNT(formats); i++)
        if (!name || text_is(formats[i].name, name))
            return formats[i].render;
    fault_set(error, (place){0}, "unknown format '%s'; the formats are %s", name,
              text_join(memory, report_format_names(memory), ", "));
    return NULL;
}
