#include "history/remote.h"

#include "harness/common/clock.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A push that lost a race means that another has won, so there can be many of those. */
enum { MOST_RACES = 200, MOST_REFUSALS = 4 };

#define FIRST_PAUSE_US 50e3
#define LONGEST_PAUSE_US 3e6

/* Empty if it has no history, or null. */
static const char *remote_tip(const history_store *store, const char *remote, fault *error)
{
    const char *said = git_text(store->memory, store->folder,
                                STRINGS("ls-remote", "--", remote, HISTORY_REF), error);
    strings lines = text_split(store->memory, said ? said : "", "\n");
    EACH (line, lines)
        if (text_ends(*line, "\t" HISTORY_REF))
            return pool_slice(store->memory, *line, strcspn(*line, "\t"));
    return said ? "" : NULL;
}

typedef struct {
    pool *memory;
    strings paths, own_ids;
    FILE *changes;
} merger;

static void keep_own(const merger *self, const char *id, const char *path)
{
    /* No file of ours has a name that fast-import would misread. */
    if (*path != '"' && !strchr(path, '\n'))
        fprintf(self->changes, "M 100644 %s %s\n", id, path);
}

static void repair(void *context, size_t index, buffer theirs)
{
    const merger *self = context;
    fault ignored;
    if (!record_is_sound(self->memory, self->paths.at[index], theirs, &ignored))
        keep_own(self, self->own_ids.at[index], self->paths.at[index]);
}

/* What `own` has and `theirs` lacks, or has only damaged; or null. */
static const char *changes_between(const history_store *store, const char *theirs, const char *own,
                                   fault *error)
{
    pool *memory = store->memory;
    strings items = {0}, doubted = {0};
    bool listed =
        git_list(memory, store->folder,
                 STRINGS("diff-tree", "-r", "-z", "--no-renames", "--diff-filter=AM", theirs, own),
                 &items, error);
    text_builder builder;
    merger merging = {.memory = memory, .changes = text_open(&builder)};
    for (size_t i = 0; i + 1 < items.count; i += 2) {
        /* ":<mode> <mode> <id> <id> <status>", and then the path */
        strings words = text_split(memory, items.at[i], " ");
        if (text_is(words.at[4], "A")) {
            keep_own(&merging, words.at[3], items.at[i + 1]);
            continue;
        }
        PUSH(memory, doubted, words.at[2]);
        PUSH(memory, merging.own_ids, words.at[3]);
        PUSH(memory, merging.paths, items.at[i + 1]);
    }
    listed = listed && store_read(store, doubted, repair, &merging, error);
    const char *changes = text_close(memory, &builder);
    return listed ? changes : NULL;
}

/* Afterwards the ref is `theirs`, or a descendant that has this clone's other runs. */
static bool join(const history_store *store, const char *remote, const char *theirs, fault *error)
{
    pool *memory = store->memory;
    const char *own = store_tip(store, error);
    if (!own || !*theirs || text_is(own, theirs))
        return own != NULL;
    if (!git_text(memory, store->folder,
                  STRINGS("-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet",
                          "--no-tags", "--no-prune", "--no-filter", "--no-write-fetch-head",
                          "--no-recurse-submodules", "--refmap=", "--", remote, HISTORY_REF),
                  error))
        return false;
    const char *changes = *own ? changes_between(store, theirs, own, error) : "";
    if (changes && *changes)
        return store_commit(store, theirs, changes, error);
    return changes &&
           git_text(memory, store->folder, STRINGS("update-ref", HISTORY_REF, theirs), error);
}

bool remote_fetch(const history_store *store, const char *remote, fault *error)
{
    pool *holder = pool_new();
    const char *theirs = store_lock(store, holder, error) ? remote_tip(store, remote, error) : NULL;
    bool joined = theirs && join(store, remote, theirs, error);
    pool_free(holder);
    return joined;
}

/* The project's hooks are for its code, and some of them change the working tree. */
static bool push_once(const history_store *store, const char *remote, fault *error)
{
    return git_text(store->memory, store->folder,
                    STRINGS("push", "--quiet", "--no-verify", "--no-follow-tags",
                            "--no-recurse-submodules", "--", remote, (HISTORY_REF ":" HISTORY_REF)),
                    error);
}

static bool push(const history_store *store, const char *remote, fault *error)
{
    uint64_t now = myelin_now_ns();
    unsigned short coin[] = {(unsigned short)now, (unsigned short)(now >> 16),
                             (unsigned short)getpid()};
    const char *before = NULL;
    for (int races = 0, refusals = 0; races < MOST_RACES && refusals < MOST_REFUSALS; races++) {
        fault asking;
        const char *theirs = remote_tip(store, remote, &asking), *own = NULL;
        if (!theirs || !join(store, remote, theirs, &asking) || !(own = store_tip(store, &asking)))
            *error = asking;
        else if (text_is(own, theirs) || push_once(store, remote, error))
            return true;
        refusals = own && !text_is(theirs, before) ? 0 : refusals + 1;
        before = theirs;
        usleep((useconds_t)(erand48(coin) * fmin(LONGEST_PAUSE_US, ldexp(FIRST_PAUSE_US, races))));
    }
    return false;
}

bool remote_push(const history_store *store, const char *remote, fault *error)
{
    pool *holder = pool_new();
    bool pushed = store_lock(store, holder, error) && push(store, remote, error);
    pool_free(holder);
    return pushed ||
           FAIL(
               error,
               "the push failed, and the runs are safe in this clone's " HISTORY_REF ".\n"
               "Check that you may write to the remote without typing a password (on GitHub, a job "
               "needs `permissions: {contents: write}`), and then run `myelin history add --push "
               "REMOTE`.\n%s",
               error->text);
}

const char *remote_commit_url(const history_store *store)
{
    pool *memory = store->memory;
    fault none;
    const char *url =
        git_text(memory, store->folder, STRINGS("config", "--get", "remote.origin.url"), &none);
    const char *scheme_end = url ? strstr(url, "://") : NULL;
    if (!url || text_starts(url, "file:") || (!scheme_end && url[strcspn(url, ":/")] != ':'))
        return NULL;
    /* What is before an @ may be a token. */
    const char *host = scheme_end ? scheme_end + strlen("://") : url,
               *user_end = memrchr(host, '@', strcspn(host, "/"));
    host = user_end ? user_end + 1 : host;
    bool is_web = text_starts(url, "http");
    const char *path = host + strcspn(host, scheme_end ? "/" : ":");
    path += strspn(path, ":/");
    size_t length = strlen(path) - text_ends(path, "/");
    length -= text_ends(pool_slice(memory, path, length), ".git") ? strlen(".git") : 0;
    return pool_format(memory, "%s://%.*s/%.*s/%s/", text_starts(url, "http:") ? "http" : "https",
                       (int)strcspn(host, is_web ? "/" : ":/"), host, (int)length, path,
                       text_starts(host, "bitbucket.org") ? "commits" : "commit");
}
