/* One kernel of a build, for one architecture. */
#pragma once

#include "gpu/kernels/facts.h"
#include "util/json.h"
#include "util/names.h"

/* The shared memory that the driver reserves, which cuobjdump counts from sm_90 on. */
#define RESERVED_SHARED(capability) ((capability) >= 90 ? 1024 : 0)

/* A file in the scratch folder. */
typedef struct {
    const char *path;
    LIST(size_t) helpers; /* the symbols of its device functions */
} code_file;

typedef struct shipped_kernel {
    const char *symbol, *arch, *file;
    int capability;                              /* 90 for sm_90a, and 0 for AMD's */
    bool is_ptx;                                 /* it ships as PTX, for the driver to assemble */
    double registers, stack_bytes, shared_bytes; /* as cuobjdump has them; NaN for recursion */
    double local_bytes, code_bytes;              /* the first includes the stack */
    uint64_t code, callees;                      /* hashes; 0 when unknown, and when it has none */
    const code_file *home;
    size_t index; /* of its symbol there */

    strings ptx_targets; /* of the PTX that ships for it, such as sm_90a */
    uint64_t reach;      /* the GPUs that can run it, once it is to be compared */
    const char *lack;    /* why its figures are not those that it would be launched with, or null */

    double most_threads; /* in a block, where that is known without its facts; otherwise 0 */
    double wave_size, spilled_registers; /* only AMD's code objects tell these */

    /* Triton compiles several variants under one symbol, and knows how each is launched. */
    const char *variant; /* such as "4 warps, 3 stages"; null for any other kernel */
    strings traits;      /* what tells the variants apart, sorted */

    /* Only a ptx gate knows these, and it has no facts but `barriers`, `block_size` and `source`.
     */
    double spill_bytes, assumed_block_size; /* the second is for a kernel that declares none */
    bool is_device_function;                /* it has only its stack and spills */

    const struct kernel_title *title;
    const kernel_facts *facts; /* null until it is disassembled */

    /* From pairing: */
    struct shipped_kernel *was; /* its old self, or null */
    bool is_guess;              /* that it is */
    bool lives_on;              /* of an old kernel */
    bool is_merged;             /* likewise: its heir has another kernel for its old self */
} shipped_kernel;

typedef LIST(shipped_kernel *) shipped_kernels;

/* True if no check could tell the two apart. */
bool kernel_is_same(const shipped_kernel *a, const shipped_kernel *b);

/* Without RESERVED_SHARED. */
double kernel_own_shared(const shipped_kernel *self);

/* Its declared block size, or else the assumed one, or NaN. */
double kernel_block_size(const shipped_kernel *self);

/* Kernels by a key. */
typedef struct {
    names *by_key;
    LIST(shipped_kernels *) in_order;
} kernel_groups;

void kernel_groups_add(pool *memory, kernel_groups *self, const char *name, shipped_kernel *kernel);

/* Empty for a key that is not there. */
shipped_kernels kernel_groups_get(const kernel_groups *self, const char *name);
