#include "contract/shard.h"

#include <ctype.h>
#include <stdlib.h>

bool shard_parse(const char *text, shard *found)
{
    char *slash = NULL, *end = NULL;
    found->number = isdigit((unsigned char)*text) ? strtoul(text, &slash, 10) : 0;
    found->count = slash && *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
    return end && !*end && found->number >= 1 && found->number <= found->count &&
           found->count <= MOST_SHARDS;
}

void dealer_deal(pool *memory, case_dealer *self, strings cases)
{
    if (self->dealt)
        return;
    self->dealt = names_new(memory);
    EACH (name, cases)
        names_add(self->dealt, *name,
                  self->cases++ % self->own.count + 1 == self->own.number ? "own" : "");
}

bool dealer_gives(const case_dealer *self, const char *name)
{
    const char *dealt = self->dealt ? names_get(self->dealt, name) : "own";
    return dealt ? *dealt : self->own.number == 1;
}
