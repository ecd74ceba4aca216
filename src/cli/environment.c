#include "cli/environment.h"

#include "util/text.h"

#include <stdlib.h>

const char *environment_text(pool *memory, const char *name)
{
    const char *text = getenv(name);
    text = text_trim(memory, text ? text : "");
    return *text ? text : NULL;
}

bool environment_switch(pool *memory, const char *name, setting *value, fault *error)
{
    const char *text = environment_text(memory, name);
    const key described = {.name = name, .kind = KEY_SWITCH};
    *value = (setting){0};
    return !text || setting_parse(memory, &described, text, (place){0}, value, error);
}

bool environment_requires_gpu(pool *memory, bool *required, fault *error)
{
    setting value;
    bool valid = environment_switch(memory, "MYELIN_REQUIRE_GPU", &value, error);
    *required = value.on;
    return valid;
}

strings environment_lines(pool *memory, const char *name)
{
    const char *text = getenv(name);
    strings lines = text_split(memory, text ? text : "", "\n"), kept = {0};
    EACH (line, lines)
        if (*(*line = text_trim(memory, *line)))
            PUSH(memory, kept, *line);
    return kept;
}

bool environment_shard(pool *memory, const char *name, shard *found, fault *error)
{
    const char *asked = environment_text(memory, name);
    *found = (shard){0};
    return !asked || shard_parse(asked, found) ||
           FAIL_IN(error, name, "needs a number and a count, as in 2/4, not '%s'", asked);
}
