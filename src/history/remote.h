/* Shares the history with a remote, which is a name or a URL. */
#pragma once

#include "history/store.h"

/* Adds the remote's runs to this clone's. */
bool remote_fetch(const history_store *store, const char *remote, fault *error);

/* The same, and then the remote has them all too, however many others are pushing. */
bool remote_push(const history_store *store, const char *remote, fault *error);

/* The start of a commit's address on the site that hosts `origin`, or null. */
const char *remote_commit_url(const history_store *store);
