/* Which weakenings and doubts the project has owned up to. */
#pragma once

#include "judge/declarations.h"
#include "results/comparison.h"

/* What a change says, beside what its base says. */
typedef struct {
    declarations sides[SIDES];
    bool has_base;            /* without one, nothing shows that an entry is new */
    const char *messages;     /* of the commits that the change adds; may be null */
    strings tracked, touched; /* the files of the checkout, and those that differ from the base */
} declared_change;

/* The entries of myelin.yaml that count, and the `Myelin-Accept: <glob> <reason>` lines. */
acceptances accept_in_force(pool *memory, const declared_change *change);

/* True if one of them accepts that kind for the subject. */
bool accept_covers(pool *memory, acceptances all, const char *subject, const char *kind);

/* Marks the weakenings that they cover. */
void accept_weakenings(pool *memory, acceptances all, weakenings found);

/* Likewise, and gives a doubt that has no remedy the entry that would accept it. */
void accept_doubts(pool *memory, const declared_change *change, doubts found);

/* That entry, as a line. */
NEVER_NULL const char *accept_entry_for(pool *memory, const char *subject, rule_id kind,
                                        bool always);

/* How myelin.yaml itself asks for less than the base's. */
weakenings accept_own_weakenings(pool *memory, const declared_change *change);
