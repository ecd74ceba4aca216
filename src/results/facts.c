#include "results/facts.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

bool facts_load(pool *memory, const char *path, facts *self, fault *error)
{
    buffer content;
    if (!file_read(memory, path, JSON_LIMIT, &content, error))
        return false;
    *self = (facts){memory, text_split(memory, content.bytes, "\n")};
    return true;
}

strings facts_all(const facts *self, const char *name)
{
    strings values = {0};
    size_t length = strlen(name);
    EACH (line, self->lines)
        if (text_starts(*line, name) && (*line)[length] == '=' && (*line)[length + 1])
            PUSH(self->memory, values, *line + length + 1);
    return values;
}

const char *facts_get(const facts *self, const char *name)
{
    strings values = facts_all(self, name);
    return values.count ? values.at[0] : NULL;
}
