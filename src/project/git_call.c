#include "project/git_call.h"

#include "os/child.h"
#include "os/cleaner.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define GIT_TIMEOUT_US 1800e6

/* A hook is a file or, in a newer git, a setting. A partial clone's download of what it lacks would
 * also start a repack of the user's repository. */
#define ONLY_WHAT_IS_ASKED                                                                         \
    "--no-optional-locks", "-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null", "-c",  \
        "hook.post-index-change.enabled=false", "-c", "hook.reference-transaction.enabled=false",  \
        "-c", "core.fsmonitor=", "-c", "maintenance.auto=false", "-c", "gc.auto=0"

#define PARTIAL_ADVICE                                                                             \
    "this is a partial clone, and git can't download the files that it lacks. Let the job reach "  \
    "the remote, with `persist-credentials` for actions/checkout, or clone without `filter` and "  \
    "`sparse-checkout`. "

strings git_clean_environment(pool *memory)
{
    strings names = {0};
    strings_append(memory, &names,
                   STRINGS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX",
                           "MYELIN_AGAINST", "MAKEFLAGS"));
    return names;
}

git_call git_with(pool *memory, git_call call, strings more)
{
    strings all = {0};
    strings_append(memory, &all, call.arguments);
    strings_append(memory, &all, more);
    call.arguments = all;
    return call;
}

bool git_run(pool *memory, git_call call, buffer *output, fault *error)
{
    child_plan plan = {.environment = git_clean_environment(memory), .has_no_terminal = true};
    strings_append(memory, &plan.command, STRINGS("git", ONLY_WHAT_IS_ASKED, "-C", call.folder));
    strings_append(memory, &plan.command, call.arguments);
    /* Any git, and any build script that opens .git itself, can read a new repository of this kind.
     */
    PUSH(memory, plan.environment, "GIT_DEFAULT_REF_FORMAT=files");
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
    return !result.status || FAIL(error, "%sgit failed in %s: %s",
                                  strstr(result.log, "promisor remote") ? PARTIAL_ADVICE : "",
                                  call.folder, result.log);
}

const char *git_text(pool *memory, const char *folder, strings arguments, fault *error)
{
    buffer output;
    return git_run(memory, (git_call){.folder = folder, .arguments = arguments}, &output, error)
               ? text_trim(memory, output.bytes)
               : NULL;
}

bool git_items(pool *memory, git_call call, strings *items, fault *error)
{
    buffer output;
    if (!git_run(memory, call, &output, error))
        return false;
    for (size_t at = 0; at < output.size; at += strlen(output.bytes + at) + 1)
        PUSH(memory, *items, output.bytes + at);
    return true;
}

bool git_list(pool *memory, const char *folder, strings arguments, strings *items, fault *error)
{
    return git_items(memory, (git_call){.folder = folder, .arguments = arguments}, items, error);
}
