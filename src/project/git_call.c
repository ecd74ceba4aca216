#include "project/git_call.h"

#include "os/child.h"
#include "os/cleaner.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define GIT_TIMEOUT_US 1800e6

strings git_clean_environment(pool *memory)
{
    strings names = {0};
    strings_append(memory, &names,
                   STRINGS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX",
                           "MYELIN_AGAINST", "MAKEFLAGS"));
    return names;
}

bool git_run(pool *memory, git_call call, buffer *output, fault *error)
{
    child_plan plan = {.environment = git_clean_environment(memory), .has_no_terminal = true};
    strings_append(
        memory, &plan.command,
        STRINGS("git", "--no-optional-locks", "-c", "core.splitIndex=false", "-C", call.folder));
    strings_append(memory, &plan.command, call.arguments);
    if (call.index)
        PUSH(memory, plan.environment, pool_format(memory, "GIT_INDEX_FILE=%s", call.index));
    *output = (buffer){pool_copy(memory, ""), 0};
    const char *scratch = call.input ? cleaner_scratch(error) : NULL;
    plan.input = scratch ? path_join(memory, scratch, "input") : NULL;
    child_result result;
    if ((call.input && (!scratch || !file_write(plan.input, call.input, error))) ||
        !child_run(memory, &plan, GIT_TIMEOUT_US, &result, error))
        return false;
    *output = result.output;
    return !result.status || FAIL(error, "git failed in %s: %s", call.folder, result.log);
}

const char *git_text(pool *memory, const char *folder, strings arguments, fault *error)
{
    buffer output;
    return git_run(memory, (git_call){.folder = folder, .arguments = arguments}, &output, error)
               ? text_trim(memory, output.bytes)
               : NULL;
}

bool git_list(pool *memory, const char *folder, strings arguments, strings *items, fault *error)
{
    buffer output;
    if (!git_run(memory, (git_call){.folder = folder, .arguments = arguments}, &output, error))
        return false;
    for (size_t at = 0; at < output.size; at += strlen(output.bytes + at) + 1)
        PUSH(memory, *items, output.bytes + at);
    return true;
}
