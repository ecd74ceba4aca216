/* What the stand-in runtime asks of the runner, which owns the device. Each message is one of these
 * and then `size` bytes. Device memory is a file that both map. */
#pragma once

#include <stdint.h>

#define SOCKET_VARIABLE "MYELIN_DEVICE_SOCKET"
#define MEMORY_VARIABLE "MYELIN_DEVICE_MEMORY"
#define MEMORY_SPAN (UINT64_C(1) << 38)

/* Words, and bytes, of the question -> those of the answer. */
typedef enum {
    ASK_OPEN,      /* the span's address -> nothing. Starts a process's device anew */
    ASK_MODULE,    /* the module that it is part of, or 0; a fatbin -> the module */
    ASK_GPU,       /* the first module with a kernel, or 0 -> free bytes; a gpu_model */
    ASK_KERNEL,    /* module, the first module; symbol -> as KERNEL_*; an offset and a size for each
                      parameter */
    ASK_VARIABLE,  /* the same, and whether it is managed; symbol -> address, size */
    ASK_ALLOCATE,  /* size, kind, the first module -> address */
    ASK_FREE,      /* address */
    ASK_KIND,      /* address -> kind */
    ASK_COPY,      /* to, its size, from, its size; 0 for the host's own memory. The asker copies */
    ASK_OCCUPANCY, /* kernel, threads, shared bytes -> blocks */
    ASK_LAUNCH,    /* as LAUNCH_*; the parameters -> nothing; what it printed */
    ASK_SKIP,      /* as SKIP_*, a hash of the sizes; the name of a call */
} wire_question;

/* clang-format off */
enum { KERNEL_NUMBER, KERNEL_SHARED, KERNEL_LOCAL, KERNEL_THREADS, KERNEL_REGISTERS, KERNEL_TARGET };
enum { LAUNCH_KERNEL, LAUNCH_BLOCKS, LAUNCH_THREADS = 4, LAUNCH_SHARED = 7, LAUNCH_MOST_SHARED, LAUNCH_IS_COOPERATIVE, WORDS };
enum { SKIP_LACKING, SKIP_LIBRARY, SKIP_COMPUTED };

/* As the toolkit numbers them. */
enum { MEMORY_UNKNOWN, MEMORY_PINNED, MEMORY_DEVICE, MEMORY_MANAGED };
enum {
    STATUS_INVALID_VALUE = 1, STATUS_NO_MEMORY = 2, STATUS_INVALID_CONFIGURATION = 9, STATUS_INVALID_SYMBOL = 13,
    STATUS_UNAVAILABLE = 46, STATUS_INVALID_FUNCTION = 98, STATUS_INVALID_DEVICE = 101, STATUS_OUT_OF_RESOURCES = 701,
    STATUS_TOO_LARGE_TO_COOPERATE = 720, STATUS_NOT_SUPPORTED = 801
};
/* clang-format on */

typedef struct {
    uint64_t code; /* a question, or an answer's status */
    uint64_t words[WORDS];
    uint64_t size;
} wire_message;

/* The start of the span, which is no allocation's. */
typedef struct {
    uint32_t was_refused; /* a second process wanted the device at the same time */
} wire_notice;

typedef struct {
    char name[16];
    int capability, multiprocessors, megahertz, memory_gib, bus_bits, l2_mib;
    int threads, blocks, shared_kib; /* that one multiprocessor holds */
    int dram_gb_per_s, l2_gb_per_s;
    int floats, doubles,
        halves;        /* multiply-adds a cycle in one multiprocessor; the last on tensor cores */
    int access_cycles; /* the fewest that a load or a store takes */
} gpu_model;
