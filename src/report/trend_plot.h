/* The picture of one series of a history, and the words that it shares with the text beside it. */
#pragma once

#include "history/trend.h"
#include "report/document.h"

/* A plot of the value at each commit, and a sparkline for where a plot can't be shown. */
report_figure trend_figure(pool *memory, const history *all, const trend *self);

NEVER_NULL const char *trend_value(pool *memory, const trend *self, double value);
standing trend_change_standing(const trend *self, const trend_change *found);
const history_commit *trend_commit(const history *all, const trend *self, size_t point);

bool commit_is_hash(const char *id);

/* Its text is twelve digits of a hash, or all of another name. Its URL is null if it has no page.
 */
report_link commit_link(pool *memory, const history *all, const history_commit *commit);
