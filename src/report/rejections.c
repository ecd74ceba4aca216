#include "report/rejections.h"

#include "util/text.h"

static const char *value_text(pool *memory, const cJSON *value)
{
    if (json_is_nothing(value))
        return "(none)";
    return cJSON_IsString(json_first(value)) && cJSON_IsArray(value)
               ? text_join(memory, json_strings(memory, value), "; ")
               : json_show(memory, value);
}

static strings words_only_in(pool *memory, const char *text, const char *other)
{
    strings words = text_split(memory, text, " ;"), others = text_split(memory, other, " ;"),
            only = {0};
    EACH (word, words)
        if (**word == '-' && !strings_have(others, *word) && !strings_have(only, *word))
            PUSH(memory, only, *word);
    return only;
}

strings describe_differences(pool *memory, differences fields)
{
    strings lines = {0};
    EACH (differing, fields) {
        const char *old = value_text(memory, differing->value[OLD]),
                   *current = value_text(memory, differing->value[NEW]);
        if (!text_ends(differing->field, "flags")) {
            PUSH(memory, lines,
                 pool_format(memory, "%s: %s -> %s", differing->field, old, current));
            continue;
        }
        strings gone = words_only_in(memory, old, current),
                added = words_only_in(memory, current, old), change = {0};
        if (gone.count)
            PUSH(memory, change, pool_format(memory, " removed %s", text_join(memory, gone, " ")));
        if (added.count)
            PUSH(memory, change, pool_format(memory, " added %s", text_join(memory, added, " ")));
        PUSH(memory, lines,
             pool_format(memory, "%s:%s", differing->field, text_join(memory, change, ",")));
        PUSH(memory, lines, pool_format(memory, "  baseline: %s", old));
        PUSH(memory, lines, pool_format(memory, "  current:  %s", current));
    }
    return lines;
}

void remark_on_rejections(pool *memory, report_part *part, const comparison *compared)
{
    EACH (rejected, compared->rejections) {
        strings pieces = {0};
        if (rejected->case_name)
            PUSH(memory, pieces, rejected->case_name);
        PUSH(memory, pieces, rule_row_of(rejected->reason)->name);
        PUSH(memory, pieces, rule_row_of(rejected->reason)->meaning);
        if (rejected->detail)
            PUSH(memory, pieces, rejected->detail);
        PUSH(memory, part->remarks,
             (remark){.level = rejected->waived ? REMARK_NOTE : REMARK_PROBLEM,
                      .text = text_join(memory, pieces, ": "),
                      .details = describe_differences(memory, rejected->fields)});
    }
}

void remark_on_doubts(pool *memory, report_remarks *remarks, doubts found)
{
    EACH (each, found) {
        const rule_row *kind = rule_row_of(each->kind);
        remark said = {.level = each->accepted ? REMARK_NOTE : REMARK_DOUBT,
                       .text = pool_format(memory, "%s: %s: %s: %s", each->subject, kind->name,
                                           kind->meaning, each->detail)};
        if (each->reason)
            said.text = pool_format(memory, "%s (%saccepted: %s)", said.text,
                                    each->accepted ? "" : "not ", each->reason);
        if (!each->accepted && each->remedy)
            PUSH(memory, said.paste,
                 (paste_line){*each->remedy == '-'
                                  ? "To accept it, add this under `accept:` in myelin.yaml"
                                  : "To settle it, add this under `base:` in myelin.yaml, or join "
                                    "it to the list there",
                              each->remedy});
        PUSH(memory, *remarks, said);
    }
}
