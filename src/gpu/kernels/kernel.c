#include "gpu/kernels/kernel.h"

#include <math.h>

bool kernel_is_same(const shipped_kernel *a, const shipped_kernel *b)
{
    return a->code && a->code == b->code && a->callees == b->callees &&
           !islessgreater(a->registers, b->registers) &&
           !islessgreater(a->local_bytes, b->local_bytes) &&
           !islessgreater(kernel_own_shared(a), kernel_own_shared(b));
}

double kernel_own_shared(const shipped_kernel *self)
{
    double reserved = RESERVED_SHARED(self->capability);
    return self->shared_bytes - (self->shared_bytes >= reserved ? reserved : 0);
}

double kernel_block_size(const shipped_kernel *self)
{
    if (self->most_threads > 0)
        return self->most_threads;
    if (self->facts && self->facts->block_size > 0)
        return self->facts->block_size;
    return self->assumed_block_size > 0 ? self->assumed_block_size : NAN;
}

void kernel_groups_add(pool *memory, kernel_groups *self, const char *name, shipped_kernel *kernel)
{
    if (!self->by_key)
        self->by_key = names_new(memory);
    shipped_kernels *group = names_get(self->by_key, name);
    if (!group) {
        names_add(self->by_key, name, group = pool_alloc(memory, 1, sizeof *group));
        PUSH(memory, self->in_order, group);
    }
    PUSH(memory, *group, kernel);
}

shipped_kernels kernel_groups_get(const kernel_groups *self, const char *name)
{
    const shipped_kernels *group = self->by_key ? names_get(self->by_key, name) : NULL;
    return group ? *group : (shipped_kernels){0};
}
