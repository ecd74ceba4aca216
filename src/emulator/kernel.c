#include "emulator/kernel.h"

#include <inttypes.h>
#include <stdio.h>

/* Null until it is remembered. */
static const uint64_t *recall(const kernel_code *self, const char *key)
{
    return names_get(self->known, key);
}

static uint64_t remember(kernel_code *self, const char *key, uint64_t value)
{
    uint64_t *kept = pool_alloc(self->memory, 1, sizeof *kept);
    names_add(self->known, pool_copy(self->memory, key), kept);
    return *kept = value;
}

int32_t kernel_constant(kernel_code *self, uint64_t value)
{
    char key[32];
    snprintf(key, sizeof key, "constant %" PRIx64, value);
    if (recall(self, key))
        return ~(int32_t)*recall(self, key);
    for (size_t lane = 0; lane < LANES; lane++)
        PUSH(self->memory, self->constants, value);
    return ~(int32_t)remember(self, key, self->constants.count / LANES - 1);
}

size_t kernel_line(kernel_code *self, place at)
{
    char key[64];
    snprintf(key, sizeof key, "line %p %zu", (const void *)at.file, at.line);
    if (recall(self, key))
        return *recall(self, key);
    PUSH(self->memory, self->lines, at);
    return remember(self, key, self->lines.count - 1);
}

uint64_t kernel_shared_offset(kernel_code *self, const declaration *variable)
{
    char key[32];
    snprintf(key, sizeof key, "shared %p", (const void *)variable);
    return recall(self, key) ? *recall(self, key)
                             : remember(self, key, declaration_place(variable, &self->shared_size));
}
