/* Which function in the source is behind a change in a routine, where several are inlined in it. */
#pragma once

#include "explain/functions.h"

/* Sets what each function says about changes. */
void edits_find(function_table *table);

/* True if the routine has changed, and it calls or inlines the function on one side alone. */
bool edits_moved(const routine *caller, const source_function *callee);

/* Where the only definition of the function in these files seems to be. For builds without -g. */
place edits_search(pool *memory, const char *name, strings files);
