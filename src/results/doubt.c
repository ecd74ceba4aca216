#include "results/doubt.h"

#include "results/fields.h"
#include "util/json_shape.h"
#include "util/text.h"

static const field doubt_fields[] = {
    FIELD("subject", TEXT, doubt, subject), FIELD("detail", TEXT, doubt, detail),
    FIELD("remedy", TEXT, doubt, remedy),   FIELD("accepted", TRUTH, doubt, accepted),
    FIELD("reason", TEXT, doubt, reason),   {0},
};

void doubts_append(pool *memory, doubts *list, doubts more)
{
    EACH (fresh, more) {
        bool is_known = false;
        EACH (each, *list)
            is_known |= each->kind == fresh->kind && text_is(each->subject, fresh->subject) &&
                        text_is(each->detail, fresh->detail);
        if (!is_known)
            PUSH(memory, *list, *fresh);
    }
}

void doubts_add_findings(pool *memory, doubts list, findings *found)
{
    EACH (each, list)
        PUSH(memory, *found, (finding){each->kind, each->subject, each->detail, each->accepted});
}

void doubts_write(cJSON *document, doubts list)
{
    cJSON *rows = json_put_array(document, "doubts");
    EACH (each, list)
        json_put_text(fields_write(json_put_object(rows, NULL), doubt_fields, each), "kind",
                      rule_row_of(each->kind)->name);
}

bool doubts_read(pool *memory, const cJSON *document, const char *path, doubts *list, fault *error)
{
    static const shape top[] = {{"doubts", cJSON_Array, false}, {0}};
    static const shape row_shape[] = {{"subject", cJSON_String, true},
                                      {"kind", cJSON_String, true},
                                      {"detail", cJSON_String, true},
                                      {0}};
    if (!shape_check(document, top, path, "the result", error) ||
        !shape_check_each(document, "doubts", row_shape, path, error))
        return false;
    JSON_EACH (row, json_get(document, "doubts")) {
        doubt read = {0};
        fields_read(memory, row, doubt_fields, &read);
        if (!rule_named(json_text(row, "kind"), FIRST_DOUBT, RULES, &read.kind))
            return FAIL_IN(error, path, "has a doubt '%s' that this myelin does not know",
                           json_text(row, "kind"));
        PUSH(memory, *list, read);
    }
    return true;
}
