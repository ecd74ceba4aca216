/* Which instantiations of a template are which, after it has gained or lost parameters. */
#pragma once

#include "kernels/kernel.h"

typedef struct {
    shipped_kernels old, current; /* they agree in the arguments that both have */
    bool is_guess;                /* the parameters could be lined up in another way too */
} template_match;

typedef LIST(template_match) template_matches;

/* Both lists are of one family and one architecture. */
template_matches templates_match(pool *memory, shipped_kernels old, shipped_kernels current);
