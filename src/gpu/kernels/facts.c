#include "gpu/kernels/facts.h"

#define ADD_COUNT(name) sum->name += more->name;

void counts_add(kernel_counts *sum, const kernel_counts *more)
{
    KERNEL_COUNTS(ADD_COUNT)
}

double counts_work(const kernel_counts *self)
{
    return self->load_bytes / 4 + self->arithmetic + self->matrix;
}
