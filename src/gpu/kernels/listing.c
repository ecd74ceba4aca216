#include "gpu/kernels/listing.h"

#include "gpu/ptx/toolkit.h"
#include "util/contents.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of one run of nvdisasm, whose memory grows with the code and whose argument has a limit. */
#define BATCH_BYTES (4.0 * MIB)
enum { BATCH_KERNELS = 4000, MOST_INDICES = 12000 };

/* sinf() and its kin multiply by 2/pi. Their path for huge arguments has one product of doubles. */
#define TWO_OVER_PI "0.6366197"

typedef struct {
    kernel_facts facts;
    strings callees;
    double wide_conversions, traps;
    size_t visit;
} listed_function;

struct listing {
    pool *memory;
    names *functions;
    listed_function *current;
    names *work_at; /* of the labels so far */
    const char *last_label;
    enum { OTHER, BLOCK_SIZE, BARRIERS } attribute;
    size_t visits;
};

listing *listing_new(pool *memory)
{
    listing *self = pool_alloc(memory, 1, sizeof *self);
    *self = (listing){.memory = memory, .functions = names_new(memory)};
    return self;
}

static listed_function *function_named(listing *self, const char *symbol, size_t length)
{
    const char *name = pool_slice(self->memory, symbol, length);
    if (!names_get(self->functions, name))
        names_add(self->functions, name, pool_alloc(self->memory, 1, sizeof(listed_function)));
    return names_get(self->functions, name);
}

static bool is_among(const char *word, const char *const *known)
{
    return strings_have(strings_of(known), word);
}

#define IS_AMONG(word, ...) is_among(word, (const char *const[]){__VA_ARGS__, NULL})

static double work_of(const kernel_facts *facts)
{
    return facts->load_bytes / 4 + facts->arithmetic + facts->matrix;
}

static double load_width(const char *opcode)
{
    return strstr(opcode, ".256")                             ? 32
           : strstr(opcode, ".128")                           ? 16
           : strstr(opcode, ".64")                            ? 8
           : strstr(opcode, ".U16") || strstr(opcode, ".S16") ? 2
           : strstr(opcode, ".U8") || strstr(opcode, ".S8")   ? 1
                                                              : 4;
}

static void count_memory(kernel_facts *facts, const char *name, const char *opcode)
{
    if (IS_AMONG(name, "LDG", "LD", "LDGSTS")) {
        facts->loads++;
        facts->load_bytes += load_width(opcode);
        facts->read_only_loads += strstr(opcode, ".CONSTANT") != NULL;
    }
    facts->shared_uses +=
        IS_AMONG(name, "LDS", "STS", "LDSM", "STSM", "ATOMS", "LDGSTS", "UTMALDG", "UBLKCP");
    facts->effects += (text_starts(name, "ST") && !text_is(name, "STL")) ||
                      text_starts(name, "ATOM") || text_starts(name, "SU") ||
                      text_starts(name, "UTMA") || text_starts(name, "UBLK") ||
                      IS_AMONG(name, "RED", "REDG", "REDAS");
}

static void count_flow(listing *self, const char *name, const char *operands)
{
    listed_function *current = self->current;
    kernel_facts *facts = &current->facts;
    current->traps += text_is(name, "BPT");
    if (!IS_AMONG(name, "BRA", "CALL"))
        return;
    const char *start = strstr(operands, "`("),
               *target =
                   start ? pool_slice(self->memory, start + 2, strcspn(start + 2, ")")) : NULL;
    const double *before = target ? names_get(self->work_at, target) : NULL;
    if (text_is(name, "BRA")) {
        /* Every function ends in a jump to itself. */
        if (before && !text_is(target, self->last_label)) {
            facts->loops++;
            facts->loop_work = fmax(facts->loop_work, work_of(facts) - *before);
        }
    } else if (!target) {
        facts->unknown_calls++;
    } else if (strstr(target, "__cuda_sm") &&
               (strstr(target, "_div_s") || strstr(target, "_div_u") || strstr(target, "_rem_"))) {
        facts->divisions++;
    } else {
        PUSH(self->memory, current->callees, target);
    }
}

static void count(listing *self, const char *text)
{
    text += strspn(text, " {");
    if (*text == '@')
        text += strcspn(text, " ");
    text += strspn(text, " ");
    char opcode[64], name[64];
    snprintf(opcode, sizeof opcode, "%.*s", (int)strcspn(text, " ;"), text);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(opcode, "."), opcode);
    if (!*name || text_is(name, "NOP"))
        return;
    kernel_facts *facts = &self->current->facts;
    bool is_double = IS_AMONG(name, "DADD", "DMUL", "DFMA", "DSETP", "DMNMX", "DMMA");
    facts->instructions++;
    facts->opcodes[contents_hash_text(opcode) % OPCODE_BINS]++;
    facts->doubles += is_double;
    facts->matrix += text_ends(name, "MMA");
    /* "HFMA2.MMA R0, -RZ, RZ, ..." is how the compiler loads a constant. */
    facts->arithmetic += is_double || (IS_AMONG(name, "FADD", "FMUL", "FFMA", "HADD2", "HMUL2",
                                                "HFMA2", "IDP", "MUFU") &&
                                       !strstr(text, "-RZ, RZ"));
    /* There is no instruction for it, and each expansion starts by rounding the divisor up. */
    facts->divisions += text_ends(name, "I2F") && strstr(opcode, ".RP") && !strstr(opcode, "64");
    facts->range_reductions += strstr(text, TWO_OVER_PI) != NULL;
    self->current->wide_conversions += text_is(opcode, "I2F.F64.S64");
    count_memory(facts, name, opcode);
    count_flow(self, name, text);
    self->last_label = NULL;
}

/* //## File "k.cu", line 7 */
static void take_source(listing *self, const char *text)
{
    const char *end = strstr(text, "\", line ");
    if (end && !self->current->facts.source.file)
        self->current->facts.source = (place){pool_slice(self->memory, text, (size_t)(end - text)),
                                              strtoul(end + strlen("\", line "), NULL, 10), 0};
}

void listing_take_code(void *context, const char *line)
{
    listing *self = context;
    pool *memory = self->memory;
    const char *text = line + strspn(line, " \t"), *rest = NULL;
    if (text_starts(text, ".section\t") && (rest = strstr(text, ".text."))) {
        rest += strlen(".text.");
        self->current = function_named(self, rest, strcspn(rest, ","));
        self->work_at = names_new(memory);
    } else if (!self->current || !self->work_at) {
        return;
    } else if (text_starts(text, "/*") && (rest = strstr(text, "*/"))) {
        count(self, rest + 2);
    } else if (text_starts(text, "//## File \"")) {
        take_source(self, text + strlen("//## File \""));
    } else if (text_starts(line, ".L")) {
        double *work = pool_alloc(memory, 1, sizeof *work);
        *work = work_of(&self->current->facts);
        self->last_label = pool_slice(memory, line, strcspn(line, ":"));
        names_add(self->work_at, self->last_label, work);
    }
}

void listing_take_attribute(void *context, const char *line)
{
    listing *self = context;
    if (*line == '.')
        self->current = text_starts(line, ".nv.info.")
                            ? function_named(self, line + strlen(".nv.info."),
                                             strlen(line) - strlen(".nv.info."))
                            : NULL;
    if (!self->current || *line != '\t')
        return;
    kernel_facts *facts = &self->current->facts;
    facts->spills += strstr(line, "SpillRefill") != NULL;
    facts->system_calls += text_ends(line, "EIATTR_SYSCALL_OFFSETS");
    if (text_starts(line, "\tAttribute:"))
        self->attribute = text_ends(line, "EIATTR_MAX_THREADS") || text_ends(line, "EIATTR_REQNTID")
                              ? BLOCK_SIZE
                          : text_ends(line, "EIATTR_NUM_BARRIERS") ? BARRIERS
                                                                   : OTHER;
    if (self->attribute == OTHER || !text_starts(line, "\tValue:"))
        return;
    double product = 1;
    char *end = NULL;
    for (const char *at = line; (at = strstr(at, "0x")); at = end)
        product *= strtod(at, &end);
    *(self->attribute == BARRIERS ? &facts->barriers : &facts->block_size) = product;
}

#define ADD_FACT(name) sum->name += own.name;

static void add_up(listing *self, listed_function *function, kernel_facts *sum)
{
    if (function->visit == self->visits)
        return;
    function->visit = self->visits;
    kernel_facts own = function->facts;
    own.range_reductions = own.range_reductions > 0 ? function->wide_conversions : 0;
    own.doubles = fmax(0, own.doubles - own.range_reductions);
    own.unknown_calls = own.system_calls > 0 || function->traps > 0 ? 0 : own.unknown_calls;
    own.loop_work = fmax(0, own.loop_work - sum->loop_work);
    own.barriers = fmax(0, own.barriers - sum->barriers);
    KERNEL_FACTS(ADD_FACT)
    for (size_t i = 0; i < OPCODE_BINS; i++)
        sum->opcodes[i] += own.opcodes[i];
    EACH (symbol, function->callees) {
        listed_function *callee = names_get(self->functions, *symbol);
        if (callee)
            add_up(self, callee, sum);
    }
}

bool listing_facts(listing *self, const char *symbol, kernel_facts *facts)
{
    listed_function *function = names_get(self->functions, symbol);
    if (!function || function->facts.instructions < 1)
        return false;
    self->visits++;
    *facts = (kernel_facts){.source = function->facts.source};
    add_up(self, function, facts);
    return true;
}

typedef struct {
    shipped_kernels kernels; /* of one cubin */
    child code, attributes;
} batch;

typedef LIST(batch) batches;

static bool start_batch(workbench *bench, batch *self, fault *error)
{
    pool *memory = bench->memory;
    const cubin *home = self->kernels.at[0]->home;
    strings indices = {0};
    bool calls_out = false;
    EACH (each, self->kernels) {
        PUSH(memory, indices, pool_format(memory, "%zu", (*each)->index));
        calls_out |= (*each)->callees != 0;
    }
    if (calls_out)
        EACH (index, home->helpers)
            PUSH(memory, indices, pool_format(memory, "%zu", *index));
    child_plan code = {.command = STRINGS(bench->nvdisasm, "-c", "-g", "-ndf", home->path,
                                          indices.count <= MOST_INDICES ? "-fun" : NULL,
                                          text_join(memory, indices, ","))},
               attributes = {.command = STRINGS(bench->cuobjdump, "-elf", home->path)};
    return child_start(&self->code, &code, error) &&
           child_start(&self->attributes, &attributes, error);
}

static bool finish_batch(workbench *bench, batch *self, fault *error)
{
    pool *scratch = pool_new();
    listing *read = listing_new(scratch);
    const char *file = self->kernels.at[0]->file;
    bool done =
        (toolkit_finish(&self->attributes, bench->cuobjdump, listing_take_attribute, read, error) &&
         toolkit_finish(&self->code, bench->nvdisasm, listing_take_code, read, error)) ||
        FAIL_IN(error, file, "%s", pool_copy(scratch, error->text));
    EACH (each, self->kernels) {
        kernel_facts *facts = pool_alloc(bench->memory, 1, sizeof *facts);
        done = done && (listing_facts(read, (*each)->symbol, facts) ||
                        FAIL_IN(error, file, "nvdisasm shows no code for %s", (*each)->symbol));
        if (facts->source.file)
            facts->source.file = pool_copy(bench->memory, facts->source.file);
        (*each)->facts = facts;
    }
    pool_free(scratch);
    return done;
}

static batches plan_batches(pool *memory, shipped_kernels wanted)
{
    static const kernel_facts pending; /* so that one that is wanted twice is taken once */
    kernel_groups by_cubin = {0};
    batches all = {0};
    EACH (each, wanted) {
        if ((*each)->facts || !(*each)->home)
            continue;
        (*each)->facts = &pending;
        kernel_groups_add(memory, &by_cubin, (*each)->home->path, *each);
    }
    EACH (group, by_cubin.in_order) {
        double bytes = 0;
        EACH (each, **group) {
            if (each == (*group)->at || bytes >= BATCH_BYTES ||
                all.at[all.count - 1].kernels.count == BATCH_KERNELS) {
                PUSH(memory, all, (batch){0});
                bytes = 0;
            }
            PUSH(memory, all.at[all.count - 1].kernels, *each);
            bytes += (*each)->code_bytes;
        }
    }
    return all;
}

/* nvdisasm is slow to start, so the next one does that while this one is read. */
bool listing_study(workbench *bench, shipped_kernels wanted, fault *error)
{
    batches all = plan_batches(bench->memory, wanted);
    bool done = !all.count || start_batch(bench, all.at, error);
    for (size_t i = 0; done && i < all.count; i++)
        done = (i + 1 == all.count || start_batch(bench, &all.at[i + 1], error)) &&
               finish_batch(bench, &all.at[i], error);
    EACH (each, all) {
        if (each->code.pid)
            child_finish(&each->code, 0);
        if (each->attributes.pid)
            child_finish(&each->attributes, 0);
    }
    return done;
}
