/* The paths of a donor's trees that its objects hold, as __FILE__ leaves them. Through those, a
 * commit that took such an object would reach the donor's files. */
#pragma once

#include "project/donor.h"

/* Makes the bytes of the object at `path` fit for the commit. A kept commit's folder becomes this
 * one's. The name of one of the `inputs` in today's trees gets a start that leads nowhere, unless
 * the project has been seen to follow such names. False for an object with any other path. */
bool embedded_move(const donor *self, const char *path, strings inputs, buffer *content);

/* The donor's preprocessed `text` as the commit would have it, in just those places. */
NEVER_NULL const char *embedded_move_text(pool *memory, const donor *self, strings inputs,
                                          const char *text);

/* What stands in for a tree's path. It is as long, so nothing in an object has to move. */
NEVER_NULL const char *embedded_nowhere(pool *memory, const char *tree);

/* True if one of the uses has followed such a name. From then on, no object gets one. */
bool embedded_were_followed(const other_build *commit, file_uses uses);
