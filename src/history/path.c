#include "history/path.h"

#include "util/names.h"
#include "util/text.h"

#include <string.h>

static const char *commit_named(const repository *git, const char *name, fault *error)
{
    const char *id = git_commit(git, *name ? name : "HEAD", error);
    if (!id)
        fault_set(error, (place){0}, "git knows no revision '%s'; %s", name,
                  git->is_shallow ? "this clone is shallow, so " FETCH_ADVICE
                                  : "check its spelling, or run `git fetch`");
    return id;
}

bool path_read_range(const repository *git, const char *text, const char *ends[2], fault *error)
{
    pool *memory = git->memory;
    const char *dots = strstr(text, "..");
    ends[0] = NULL;
    if (dots && dots[2] == '.')
        return FAIL(error, "write the range '%s' with two dots, as OLD..NEW", text);
    const char *old = dots ? pool_slice(memory, text, (size_t)(dots - text)) : NULL;
    if ((old && !(ends[0] = commit_named(git, old, error))) ||
        !(ends[1] = commit_named(git, dots ? dots + 2 : text, error)))
        return false;
    if (!old)
        return true;
    if (text_is(ends[0], ends[1]))
        return FAIL(error, "both ends of '%s' are the same commit", text);
    const char *common = git_text(memory, git->top, STRINGS("merge-base", ends[0], ends[1]), error);
    if (text_is(common, ends[0]))
        return true;
    if (text_is(common, ends[1]))
        return FAIL(error, "'%s' runs backwards; the older commit goes first", text);
    if (git->is_shallow)
        return FAIL(error, "this shallow clone lacks the commits of '%s'; " FETCH_ADVICE, text);
    return FAIL(error, "%s is not an ancestor of %.12s, so the branch may have been rewritten; %s",
                old, ends[1],
                common ? pool_format(memory, "start from their merge base, %.12s", common)
                       : "they have no commit in common");
}

bool path_between(const repository *git, const char *old, const char *fresh, strings *commits,
                  fault *error)
{
    pool *memory = git->memory;
    const char *text =
        git_text(memory, git->top,
                 STRINGS("rev-list", "--parents", fresh, old ? "--ancestry-path" : "--first-parent",
                         old ? pool_format(memory, "^%s", old) : "--", old ? "--" : NULL),
                 error);
    names *parents = names_new(memory);
    strings lines = text_split(memory, text ? text : "", "\n"), backwards = {0};
    EACH (line, lines)
        names_add(parents, pool_slice(memory, *line, strcspn(*line, " ")), *line);
    for (const char *at = fresh; at;) {
        PUSH(memory, backwards, at);
        const char *line = names_get(parents, at);
        strings words = text_split(memory, line ? line : "", " ");
        at = NULL;
        for (size_t i = 1; i < words.count && !at; i++)
            if (text_is(words.at[i], old) || names_get(parents, words.at[i]))
                at = words.at[i];
    }
    while (backwards.count)
        PUSH(memory, *commits, backwards.at[--backwards.count]);
    return text != NULL;
}
