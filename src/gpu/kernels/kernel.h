/* One kernel of a build, for one architecture. */
#pragma once

#include "util/json.h"
#include "util/names.h"

/* What only disassembly shows, with its name in a result. Most are counts of instructions, those of
 * the functions that the kernel calls included. */
#define KERNEL_FACTS(FACT)                                                                         \
    FACT(instructions)                                                                             \
    FACT(loads)                                                                                    \
    FACT(load_bytes)                                                                               \
    FACT(read_only_loads)                                                                          \
    FACT(effects) /* stores and atomics, but for those on the stack */                             \
    FACT(shared_uses)                                                                              \
    FACT(arithmetic)                                                                               \
    FACT(doubles)                                                                                  \
    FACT(matrix)                                                                                   \
    FACT(divisions)                                                                                \
    FACT(range_reductions) /* of sinf() and its kin */                                             \
    FACT(loops)                                                                                    \
    FACT(unknown_calls)                                                                            \
    FACT(system_calls) /* such as printf() */                                                      \
    FACT(spills)                                                                                   \
    FACT(loop_work) /* the words loaded and the arithmetic in its fullest loop */                  \
    FACT(barriers)                                                                                 \
    FACT(block_size) /* as declared, or 0 */

enum { OPCODE_BINS = 128 };

/* The shared memory that the driver reserves, which cuobjdump counts from sm_90 on. */
#define RESERVED_SHARED(capability) ((capability) >= 90 ? 1024 : 0)

#define KERNEL_FACT_MEMBER(name) double name;

typedef struct {
    KERNEL_FACTS(KERNEL_FACT_MEMBER)
    uint32_t opcodes[OPCODE_BINS]; /* by a hash of their names; not stored */
    place source;                  /* unknown without line information */
} kernel_facts;

/* A file in the scratch folder. */
typedef struct {
    const char *path;
    LIST(size_t) helpers; /* the symbols of its device functions */
} cubin;

typedef struct shipped_kernel {
    const char *symbol, *arch, *file;
    int capability;                              /* 90 for sm_90a */
    bool is_ptx;                                 /* it ships as PTX, for the driver to assemble */
    double registers, stack_bytes, shared_bytes; /* as cuobjdump has them; NaN for recursion */
    double local_bytes, code_bytes;              /* the first includes the stack */
    uint64_t code, callees;                      /* hashes; 0 when unknown, and when it has none */
    const cubin *home;
    size_t index; /* of its symbol there */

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
} shipped_kernel;

typedef LIST(shipped_kernel *) shipped_kernels;

/* True if no check could tell the two apart. */
bool kernel_is_same(const shipped_kernel *a, const shipped_kernel *b);

/* Without RESERVED_SHARED. */
double kernel_own_shared(const shipped_kernel *self);

/* Its declared block size, or else the assumed one, or NaN. */
double kernel_block_size(const shipped_kernel *self);

double kernel_occupancy(const shipped_kernel *self, double block_size, double dynamic_shared_bytes);

/* Kernels by a key. */
typedef struct {
    names *by_key;
    LIST(shipped_kernels *) in_order;
} kernel_groups;

void kernel_groups_add(pool *memory, kernel_groups *self, const char *name, shipped_kernel *kernel);

/* Empty for a key that is not there. */
shipped_kernels kernel_groups_get(const kernel_groups *self, const char *name);
