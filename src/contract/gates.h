/* The `gates` section of a contract. */
#pragma once

#include "contract/kernels.h"

typedef enum {
    GATE_PTX,
    GATE_LAYER_KERNELS,
    GATE_NDJSON,
    GATE_MEMORY_TEMPERATURE,
    GATE_KERNELS,
    GATE_EMULATED,
    GATE_KINDS
} gate_kind;

enum { TARGET_EXACT, TARGET_COMPATIBLE };
enum { ASSEMBLER_REQUIRED, ASSEMBLER_AUTO, ASSEMBLER_OFF }; /* strictest first */

/* One struct serves every kind; a kind's table has the keys that it takes. */
typedef struct {
    setting kind, file, command, timeout;
    setting files, arch, target, assembler, kernels, exclude, block_size, baseline;
    kernel_limits limits;
    setting fail_on, warn_on, per_kernel;
    kernel_accept accept;
    setting layers, model, map, trace, ptx, min_kernels, exempt, require;
    setting lines, fields, ranges;
    setting tolerance, temperature, gpu, gpus;
    setting contract, folder;
} gate_settings;

/* An entry of `map`, `require` or `ranges`. */
typedef struct {
    const char *name;
    place at;
    setting value;
} gate_entry;

typedef LIST(gate_entry) gate_entries;

typedef struct {
    const char *name;
    place at;
    const char *folder; /* the contract's */
    gate_kind kind;
    gate_settings settings;
    gate_entries entries, required;
    kernel_rules rules;
    const yaml_item *item;
} gate;

extern const char *const gate_kind_names[];
extern const key *const gate_keys[GATE_KINDS];

bool gate_read(const section_reader *reader, const char *name, place at, const yaml_item *item,
               gate *self);

/* True if the gate has a `file` or a `command`. */
bool gate_reads_lines(const gate *self);

bool gate_needs_device(const gate *self);

/* True if a paired run builds the base's version of its `files`. */
bool gate_builds_base(const gate *self);

/* True if the gate has `limits`. */
bool gate_has_limits(const gate *self);
