/* What the stand-ins for libcuda, NVML and nvidia-smi share: a machine with two H100s, which CUDA
 * and NVML number in opposite orders. They are for tests only, and measure nothing.
 *
 * FAKE_GPU lists the quirks to show, and FAKE_GPU_STATE is a folder in which the processes of one
 * test share what is allocated. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIB (1024ULL * 1024)
enum {
    GPUS = 2,
    TOTAL_MIB = 81559,
    RESERVED_MIB = 479,
    CONTEXT_MIB = 520,
    MIG_MIB = 40448,
    MIG_INSTANCE = 2
};

static inline bool quirk(const char *name)
{
    const char *all = getenv("FAKE_GPU");
    return all && strstr(all, name);
}

/* The number after "name=". */
static inline double quirk_value(const char *name, double fallback)
{
    const char *all = getenv("FAKE_GPU"), *found = all ? strstr(all, name) : NULL;
    return found ? strtod(found + strlen(name) + 1, NULL) : fallback;
}

/* Every byte of a UUID is this one. */
static inline int uuid_byte(int board, bool instance)
{
    return (instance ? 0xc0 : 0xa0) + board;
}

static inline const char *uuid_text(int board, bool instance)
{
    static char text[48];
    char *out = text + sprintf(text, instance ? "MIG" : "GPU");
    for (int i = 0; i < 16; i++)
        out += sprintf(out, "%s%02x", i == 0 || i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "",
                       uuid_byte(board, instance));
    return text;
}

static inline FILE *state_file(const char *name, int board, const char *mode)
{
    char path[4096];
    const char *folder = getenv("FAKE_GPU_STATE");
    snprintf(path, sizeof path, "%s/%s-%d", folder ? folder : "/nonexistent", name, board);
    return fopen(path, mode);
}

/* Who is on a board. */
typedef struct {
    unsigned processes;       /* those that NVML lists */
    unsigned long long bytes; /* of all, listed or not */
    bool busy;                /* one of them never stops working */
} tenants;

tenants tenants_of(int board);

/* This process's context, with its memory; 0 bytes ends it. */
void tenant_set(int board, unsigned long long bytes, bool busy);

/* "neighbour_after=N" starts a busy program in another PID namespace, with the board's Nth context.
 * Since driver 535, NVML does not list such a process. */
bool has_hidden_neighbour(int board);

/* What NVML makes of the allocations, and so nvidia-smi too. */
static inline unsigned long long used_bytes(int board)
{
    return (unsigned long long)((double)tenants_of(board).bytes * quirk_value("nvml_scale", 1));
}
