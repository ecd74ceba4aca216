/* The makers of GPUs. All that differs between them is behind this table. */
#pragma once

#include "gpu/kernels/workbench.h"

typedef struct {
    const char *prefix;              /* of its architectures */
    bool (*takes)(const char *path); /* null for the last, which gets every other file */
    const char *(*lacks)(const workbench *bench);
    void (*read)(workbench *bench, strings paths, architectures wanted, shipment *made);
    bool (*study)(workbench *bench, shipped_kernels wanted, fault *error);
    double (*occupancy)(const shipped_kernel *kernel, double block_size, double shared_bytes);
} vendor;

enum { VENDORS = 2 };

extern const vendor vendors[VENDORS];

NEVER_NULL const vendor *vendor_of_file(const char *path);

/* Null if any vendor's tools are there, and otherwise what to install. */
const char *vendors_lack(const workbench *bench);

/* Disassembles these kernels and no others, and gives each its `facts`. */
bool kernels_study(workbench *bench, shipped_kernels wanted, fault *error);

/* NaN for a chip that is not known. */
double kernel_occupancy(const shipped_kernel *self, double block_size, double dynamic_shared_bytes);
