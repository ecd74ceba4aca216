/* What can't be established about the way in which a commit was built. */
#pragma once

#include "project/trees.h"
#include "results/doubt.h"

doubt build_untraced(pool *memory, const char *subject, const char *obstacle);

/* For the benchmark or gate `subject`. `untracked` has the files of that kind which its runs use.
 */
doubts build_doubts(const other_build *self, const char *subject, strings untracked);
