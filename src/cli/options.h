/* The command line, parsed once for every command. */
#pragma once

#include "contract/cases.h"

/* Bits, so that an option can name the commands that take it. */
typedef enum {
    COMMAND_RUN = 1 << 0,
    COMMAND_COMPARE = 1 << 1,
    COMMAND_ACCEPT = 1 << 2,
    COMMAND_REPORT = 1 << 3,
    COMMAND_CHECK = 1 << 4,
    COMMAND_PTX = 1 << 5,
    COMMAND_MONITOR = 1 << 6,
    COMMAND_PROBE = 1 << 7,
    COMMAND_CALIBRATE = 1 << 8,
    COMMAND_BUILD_STEP = 1 << 9,
    COMMAND_KERNELS = 1 << 10,
    COMMAND_HISTORY_ADD = 1 << 11,
    COMMAND_HISTORY_FILL = 1 << 12,
    COMMAND_HISTORY_SHOW = 1 << 13,
    COMMAND_HISTORY_CHECK = 1 << 14,
    COMMAND_BISECT = 1 << 15,
    COMMAND_DIFF = 1 << 16,
    COMMAND_ACTION = 1 << 17,
    COMMAND_EMULATE = 1 << 18,
} command_bit;

typedef struct {
    strings operands;
    strings repeatable; /* the command again, without operands, filters and choices of output */
    contract_request contract;
    selection chosen;
    strings ignored, old_files, arches;
    const char *output, *baseline, *name, *harness, *to, *format, *shards;
    const char *against, *against_contract, *explain;
    const char *results, *default_baseline, *build, *config;
    const char *folder, *configuration; /* the build that a user names */
    const char *label;
    const char *push, *fetch, *from, *commit, *commit_url;
    const char *arch, *block_size, *samples, *interval, *gpu, *device, *resources;
    bool summary, help, json, list, force, smoke;
} options;

/* `argv[0]` is the command's name. */
bool options_parse(pool *memory, command_bit command, int argc, char **argv, options *self,
                   fault *error);

void options_print_help(pool *memory, command_bit command);

/* Loads the contract, or the defaults, with the flags and the environment put over it. */
contract *options_contract(pool *memory, const options *self, unsigned uses, fault *error);

/* Loads the contract that the first operand names, which has to have gates. */
const contract *options_gates(pool *memory, const options *given, fault *error);

/* Parses a flag's text as `described` says, or takes its default when `text` is null. */
bool options_value(pool *memory, const key *described, const char *text, setting *value,
                   fault *error);
