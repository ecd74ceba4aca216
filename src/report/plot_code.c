#include "report/plot_code.h"

#include "report/escape.h"
#include "util/json.h"
#include "util/names.h"

#include <string.h>

/* Registers differ after any edit, so two lines are alike if their operations are. */
static const char *operation_of(pool *memory, const char *line)
{
    line += *line == '@' ? strcspn(line, " ") : 0;
    line += strspn(line, " ");
    return pool_slice(memory, line, strcspn(line, " "));
}

/* An operation that the other side lacks is in bold. */
static void print_side(const report_target *to, const char *head, const cJSON *own,
                       const cJSON *other)
{
    pool *memory = to->memory;
    names *shared = names_new(memory);
    JSON_EACH (line, other)
        if (cJSON_IsString(line))
            names_add(shared, operation_of(memory, line->valuestring), line);
    fprintf(to->out, "<div><small>%s</small><pre>", head);
    JSON_EACH (line, own)
        if (cJSON_IsString(line))
            fprintf(to->out,
                    !json_first(other) || names_get(shared, operation_of(memory, line->valuestring))
                        ? "%s\n"
                        : "<b>%s</b>\n",
                    escape_xml(memory, line->valuestring));
    fputs("</pre></div>", to->out);
}

void plot_code(const report_target *to, const void *entry)
{
    const cJSON *old = json_get(entry, "old"), *current = json_get(entry, "new");
    fputs("<details><summary>Its instructions</summary><div class=\"code\">", to->out);
    if (json_first(old))
        print_side(to, "Old", old, current);
    print_side(to, "New", current, old);
    fputs("</div></details>\n", to->out);
}
