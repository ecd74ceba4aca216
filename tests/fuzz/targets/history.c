/* A history's CSV file, and the two kinds of file in its ref. */
#include "support.h"

#include "history/record.h"
#include "history/table.h"
#include "report/trends.h"
#include "util/utf8.h"

static void check_formats(pool *memory, const history *all)
{
    strings formats = trends_format_names(memory);
    EACH (name, formats) {
        fault error;
        text_builder builder;
        report_target to = {memory, text_open(&builder), false};
        trends_format_named(memory, *name, &error)(&to, all);
        char *text = text_close(memory, &builder);
        REQUIRE(utf8_repair(memory, text) == text);
        REQUIRE(!text_is(*name, "html") || !strstr(text, "<script"));
        REQUIRE(!text_is(*name, "json") ||
                json_parse(memory, *name, (buffer){text, strlen(text)}, &error));
    }
}

bool fuzz(pool *memory, buffer input)
{
    fault error;
    if (*input.bytes == '{')
        return record_is_sound(memory, NAMES_FOLDER "in", input, &error) ||
               record_is_sound(memory, RUNS_FOLDER "in", input, &error) ||
               check_refusal(&error, RUNS_FOLDER "in");
    history all = {.commit_url = "https://example.invalid/"};
    if (!history_from_table(memory, fuzz_file("in.csv", input), &all, &error))
        return check_refusal(&error, "in.csv");
    history_study(memory, &all);
    check_formats(memory, &all);
    return true;
}
