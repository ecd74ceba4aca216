/* The history's files, in a git ref of their own. Nothing here touches a working tree, an index or
 * a branch. Files are only ever added, so two histories merge into their union. */
#pragma once

#include "history/record.h"
#include "project/git_call.h"

#define HISTORY_REF "refs/myelin/history"

typedef struct {
    pool *memory;
    const char *folder; /* anywhere in the repository, which may be bare */
    const char *common; /* its git folder */
    bool is_shallow;
} history_store;

bool store_open(pool *memory, const char *folder, history_store *self, fault *error);

/* The ref's commit, empty if there is no history yet, or null. */
const char *store_tip(const history_store *self, fault *error);

/* Makes other writers in this clone wait until `holder` is freed. */
bool store_lock(const history_store *self, pool *holder, fault *error);

/* Under the lock. Sets the ref to a child of `parent`, which may be empty, with `changes` in the
 * words of git fast-import. */
bool store_commit(const history_store *self, const char *parent, const char *changes, fault *error);

/* Adds them in one commit. `*fresh` is how many of the runs were not there before. */
bool store_add(const history_store *self, record_files files, size_t *fresh, fault *error);

/* Null bytes stand for an object that git does not have, or can't read. */
typedef void blob_visitor(void *context, size_t index, buffer content);

/* Each of `objects` is an id, or "<commit>:<path>". */
bool store_read(const history_store *self, strings objects, blob_visitor *visit, void *context,
                fault *error);

/* False if the clone does not have it, and then `facts` is left alone. */
bool store_find_commit(const history_store *self, const char *name, commit_facts *facts);
