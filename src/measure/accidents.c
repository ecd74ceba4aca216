#include "measure/accidents.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SLASHES = 64, MOST_FILLER = 1024 };

static const char *repeated(pool *memory, char letter, size_t count)
{
    return memset(pool_alloc(memory, count + 1, 1), letter, count);
}

/* Slashes at the start, where no program that takes its own path apart minds them. */
static const char *lengthened(pool *memory, const char *path, size_t length)
{
    const char *start = *path == '/' ? "" : ".";
    return pool_format(memory, "%s%s%s", start,
                       repeated(memory, '/', length - strlen(start) - strlen(path)), path);
}

void accidents_vary(bench_program *const sides[SIDES], const child_plan plans[SIDES], bool alike,
                    unsigned short *coin)
{
    pool *memory = sides[NEW]->memory;
    size_t old = strlen(plans[OLD].command.at[0]), current = strlen(plans[NEW].command.at[0]),
           longest = (old > current ? old : current) + strlen("./"), draw = 0;
    for (int side = OLD; side < SIDES; side++) {
        if (side == OLD || !alike)
            draw = (size_t)nrand48(coin);
        child_plan plan = plans[side];
        plan.command = plan.environment = (strings){0};
        strings_append(memory, &plan.command, plans[side].command);
        strings_append(memory, &plan.environment, plans[side].environment);
        if (strchr(plan.command.at[0], '/'))
            plan.command.at[0] =
                lengthened(memory, plan.command.at[0], longest + (draw >> 16) % MOST_SLASHES);
        PUSH(memory, plan.environment,
             pool_format(memory, "MYELIN_PADDING=%s",
                         repeated(memory, 'x', (draw >> 20) % MOST_FILLER)));
        sides[side]->plan = plan;
        sides[side]->offsets = (uint16_t)(1 + draw % UINT16_MAX);
    }
}
