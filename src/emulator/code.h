/* A function of PTX, as the interpreter runs it. */
#pragma once

#include "emulator/counts.h"
#include "emulator/heap.h"
#include "emulator/numbers.h"

enum { LANES = 32, GROUPS = 7, TYPES = 4 };
#define ALL_LANES UINT32_MAX

/* One register of a warp. */
typedef uint64_t lanes[LANES];

typedef enum {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_CONST,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_PARAM,
    SPACE_CODE,
    SPACE_CALL, /* a call's arguments, which lie in local memory and cost nothing */
} address_space;

/* Where a space starts among generic addresses. Global and constant ones are the program's own. */
static inline uint64_t space_window(address_space space)
{
    return space > SPACE_CONST ? (uint64_t)space << 56 : 0;
}

/* clang-format off */
typedef enum {
    FLAG_FTZ, FLAG_SAT, FLAG_FINITE, FLAG_RELU, FLAG_NAN, FLAG_APPROX, FLAG_TO_WHOLE, FLAG_AWAY,
    FLAG_LO, FLAG_HI, FLAG_WIDE, FLAG_CARRY, FLAG_LEFT, FLAG_CLAMP, FLAG_AMOUNT, FLAG_TO,
    FLAG_POLLS, FLAG_READ_ONLY, FLAG_PAST_L1, FLAG_TRANSPOSED, FLAG_PARITY, FLAG_NO_INCREMENT,
} modifier_flag;

/* The one word that says which comparison, test or pattern an instruction makes. */
typedef enum {
    MODE_NONE, MODE_EQ, MODE_NE, MODE_LT, MODE_LE, MODE_GT, MODE_GE, MODE_NUM,
    MODE_EQU, MODE_NEU, MODE_LTU, MODE_LEU, MODE_GTU, MODE_GEU, MODE_NAN,
    MODE_FINITE, MODE_INFINITE, MODE_NUMBER, MODE_NOT_A_NUMBER, MODE_NORMAL, MODE_SUBNORMAL,
    MODE_ALL, MODE_ANY, MODE_UNIFORM, MODE_BALLOT, MODE_UP, MODE_DOWN, MODE_BUTTERFLY, MODE_INDEX,
} modifier_mode;

/* How an atomic, a reduction or a comparison joins two values. */
typedef enum {
    JOIN_NONE, JOIN_AND, JOIN_OR, JOIN_XOR, JOIN_ADD, JOIN_MIN, JOIN_MAX, JOIN_INC, JOIN_DEC,
    JOIN_EXCHANGE, JOIN_CAS, JOIN_COUNT,
} modifier_join;

/* Registers that a function finds filled. Those from SPECIAL_WARP on are alike in all lanes. */
typedef enum {
    SPECIAL_NONE, SPECIAL_THREAD, SPECIAL_LANE = SPECIAL_THREAD + 3, SPECIAL_LANES_EQ, SPECIAL_LANES_LT,
    SPECIAL_LANES_LE, SPECIAL_LANES_GT, SPECIAL_LANES_GE, SPECIAL_WARP, SPECIAL_FRAME, SPECIAL_SM,
    SPECIAL_BLOCK, SPECIAL_THREADS = SPECIAL_BLOCK + 3, SPECIAL_BLOCKS = SPECIAL_THREADS + 3,
    SPECIAL_SMS = SPECIAL_BLOCKS + 3, SPECIAL_DYNAMIC_START, SPECIAL_DYNAMIC_SIZE, SPECIAL_SHARED_SIZE,
    SPECIAL_WORKSPACE_HIGH, SPECIAL_WORKSPACE_LOW, SPECIALS
} special_register;
/* clang-format on */

typedef enum {
    FLOW_ON,
    FLOW_BRANCH,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_EXIT,
    FLOW_BARRIER,
    FLOW_MEETING, /* it waits for the lanes that its last operand names */
    FLOW_WHOLE_WARP
} flow_kind;

typedef struct machine machine;
typedef struct instruction instruction;
typedef void step(machine *self, instruction *at);

/* One opcode. A table of these ends with a null name. */
typedef struct {
    const char *name;
    /* Its operands, a letter each: d is written, s is read, m is an address, and l is a label.
     * Those after a space may be left out. */
    const char *operands;
    step *run;
    float cost;      /* in machine instructions, as ptxas usually builds it */
    count_kind unit; /* that it uses beside USE_ISSUE, if it is not 0 */
    flow_kind flow;
    unsigned types; /* how many it needs, if more than one */
    uint64_t (*whole)(const instruction *at, const uint64_t in[4]);
    double (*real)(const instruction *at, const double in[3]);
} form;

enum { SLOT_SINK, SLOT_CARRY, FIXED_SLOTS };

typedef struct {
    int32_t slot; /* a register, or ~n for the nth constant */
    uint8_t bits;
} operand;

struct instruction {
    step *run;
    flow_kind flow;
    uint32_t rank; /* lanes that have parted meet again if the lowest rank always runs first */
    int32_t slots[4], guard; /* the first of each of four groups; SLOT_SINK is no guard */
    bool guard_is_negated;
    uint8_t written, starts[GROUPS + 1]; /* a group is what lies between two commas */
    uint8_t negated;                     /* a bit for each group */
    operand *operands;
    uint64_t keep; /* the bits of the first register that it writes */
    float cost, delay;
    uint64_t counts[RUNNING_COUNTS];

    const number_type *types[TYPES];
    uint64_t offsets[2];
    allocation *last_allocation;
    uint32_t flags;
    address_space space;
    modifier_mode mode;
    modifier_join join;
    int rounding;
    unsigned vector, shape[3];
    uint8_t layouts, by_column;         /* how many it names, and a bit for each */
    uint8_t merged_size, merged_offset; /* of the wider shared access that ptxas makes it part of */
    LIST(size_t) targets;
    bool has_label;
    const form *form;
    count_kind unit;
    float unit_cost;
    size_t line;      /* among the kernel's */
    const char *text; /* for messages */
};

static inline bool has_flag(const instruction *self, modifier_flag which)
{
    return self->flags >> which & 1;
}

static inline unsigned group_size(const instruction *self, unsigned group)
{
    return (unsigned)(self->starts[group + 1] - self->starts[group]);
}

typedef struct {
    uint64_t offset, size;
} parameter;

typedef LIST(parameter) parameters;

typedef struct {
    int32_t slot;
    special_register which;
} filled_slot;

typedef struct {
    const char *name;
    LIST(instruction) code; /* none for one that the module only declares */
    LIST(filled_slot) specials;
    parameters arguments, results;
    size_t slots, lasting_slots; /* the others live within one straight run */
    uint64_t frame_size;
    struct frame *spare; /* during a launch */
} routine;
