#include "results/record.h"

#include "util/json.h"
#include "util/text.h"

#include <string.h>

bool record_load(pool *memory, const char *path, cmake_record *self, fault *error)
{
    buffer content;
    if (!file_read(memory, path, JSON_LIMIT, &content, error))
        return false;
    *self = (cmake_record){memory, text_split(memory, content.bytes, "\n")};
    return true;
}

strings record_all(const cmake_record *self, const char *name)
{
    strings values = {0};
    size_t length = strlen(name);
    EACH (line, self->lines)
        if (text_starts(*line, name) && (*line)[length] == '=' && (*line)[length + 1])
            PUSH(self->memory, values, *line + length + 1);
    return values;
}

const char *record_get(const cmake_record *self, const char *name)
{
    strings values = record_all(self, name);
    return values.count ? values.at[0] : NULL;
}
