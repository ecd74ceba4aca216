/* Whether a change is faster or slower, in a few words. */
#pragma once

#include "report/model.h"

/* "slower: speed/parse +12.0%". Null if no case was paired. */
const char *report_answer(pool *memory, const report *self);
