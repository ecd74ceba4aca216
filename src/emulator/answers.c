#include "emulator/answers.h"

#include "emulator/body.h"
#include "emulator/cost.h"
#include "emulator/traffic.h"
#include "gpu/ptx/occupancy.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_THREADS = 1024, USUAL_REGISTERS = 32, LEAST_LIMIT = 200000000 };

answerer answerer_new(const session_request *request, pool *held, uint8_t *span,
                      session_result *result)
{
    uint64_t budget = request->budget, limit = budget > LEAST_LIMIT ? budget : LEAST_LIMIT;
    device gpu = {{held, span, .size = MEMORY_SPAN}, NULL, caches_new(held), .budget = budget};
    gpu.block_limit = limit;
    return (answerer){request, result, request->bench->memory,
                      held,    gpu,    .activities = names_new(held)};
}

static activity *activity_for(answerer *self, const char *symbol, uint64_t code)
{
    const char *key = pool_format(self->held, "%" PRIx64 " %s", code, symbol);
    activity *found = names_get(self->activities, key);
    if (!found) {
        found = pool_alloc(self->memory, 1, sizeof *found);
        *found = (activity){pool_copy(self->memory, symbol), .code = code};
        names_add(self->activities, key, found);
        PUSH(self->memory, self->result->all, found);
    }
    return found;
}

static void note_skipped(answerer *self, activity *which, place at, const char *why, uint64_t sizes)
{
    which->skipped_sizes += hash_mix(1, sizes);
    if (which->skipped++ == 0) {
        which->lack = pool_copy(self->memory, why);
        which->lack_at = at;
    }
}

void answerer_skip(answerer *self, const char *name, const char *why, uint64_t sizes)
{
    activity *call = activity_for(self, name, 0);
    call->is_call = true;
    note_skipped(self, call, (place){0}, why, sizes);
}

static fatbin *module_numbered(const answerer *self, uint64_t number)
{
    return number - 1 < self->modules.count ? self->modules.at[number - 1] : NULL;
}

static const gpu_model *model_of(answerer *self, uint64_t first_module)
{
    const fatbin *first = module_numbered(self, first_module);
    if (!self->gpu.model)
        self->gpu.model = self->result->model =
            self->request->model ? self->request->model
                                 : gpu_model_for(first ? fatbin_capability(first) : 0);
    return self->gpu.model;
}

static uint64_t free_bytes(const answerer *self)
{
    uint64_t all = (uint64_t)self->gpu.model->memory_gib << 30;
    return all > self->gpu.memory.used ? all - self->gpu.memory.used : 0;
}

static void open_device(answerer *self, uint64_t address)
{
    heap *memory = &self->gpu.memory;
    while (memory->all.count)
        heap_free(memory, memory->all.at[memory->all.count - 1]->address);
    memory->address = address;
    memory->next = 0;
    self->modules.count = self->kernels.count = 0;
    self->launches = launcher_new(self->held, &self->gpu);
}

static bool add_module(answerer *self, uint64_t *words, buffer bytes, fault *error)
{
    if (!module_numbered(self, words[0])) {
        PUSH(self->held, self->modules, pool_alloc(self->held, 1, sizeof(fatbin)));
        words[0] = self->modules.count;
        module_numbered(self, words[0])->bench = self->request->bench;
    }
    return fatbin_add(module_numbered(self, words[0]), bytes, error);
}

static uint64_t static_shared(const known_kernel *kernel)
{
    return kernel->code ? kernel->code->shared_size - kernel->code->reserved_shared
                        : (uint64_t)fmax(0, kernel->resources.shared_bytes);
}

static uint64_t resident_blocks(const answerer *self, const known_kernel *kernel, uint64_t threads,
                                uint64_t shared)
{
    double registers =
        isnan(kernel->resources.registers) ? USUAL_REGISTERS : kernel->resources.registers;
    return (uint64_t)fmax(
        0, occupancy_blocks(self->gpu.model->capability,
                            (kernel_demand){(double)threads, registers,
                                            (double)static_shared(kernel) + (double)shared, 0}));
}

static buffer add_kernel(answerer *self, fatbin *home, const char *symbol, uint64_t *words)
{
    int capability = model_of(self, words[1])->capability;
    module *code = fatbin_code(home, &self->gpu.memory, capability);
    fault why;
    known_kernel made = {code ? kernel_load(code, symbol, &why) : NULL, .lack = home->lack};
    uint64_t hash = made.code ? made.code->hash : 0,
             threads = made.code ? made.code->most_threads : 0;
    made.lack = code && !made.code ? pool_copy(self->held, why.text) : made.lack;
    made.resources = fatbin_usage(home, symbol, capability, made.code ? NULL : &hash);
    made.done = activity_for(self, symbol, hash);
    made.done->registers = made.resources.registers;
    threads = threads && threads < MOST_THREADS ? threads : MOST_THREADS;
    while (threads > LANES && !resident_blocks(self, &made, threads, 0))
        threads -= LANES;
    words[KERNEL_NUMBER] = self->kernels.count;
    words[KERNEL_SHARED] = static_shared(&made);
    words[KERNEL_LOCAL] = (uint64_t)fmax(0, made.resources.stack_bytes);
    words[KERNEL_THREADS] = threads;
    words[KERNEL_REGISTERS] = (uint64_t)fmax(0, made.resources.registers);
    words[KERNEL_TARGET] = (uint64_t)(home->target ? home->target : fatbin_capability(home));
    PUSH(self->held, self->kernels, made);
    parameters list = made.code ? made.code->entry->arguments : (parameters){0};
    return (buffer){(char *)list.at, list.count * sizeof(parameter)};
}

static uint64_t find_variable(answerer *self, fatbin *home, const char *name, uint64_t *words)
{
    module *code = fatbin_code(home, &self->gpu.memory, model_of(self, words[1])->capability);
    module_symbol *found = code ? module_find(code, NULL, name) : NULL;
    fault why;
    if (!found || found->is_function || !module_place(code, found, &why)) {
        answerer_skip(self, name, home->lack ? home->lack : "its module's PTX has no such variable",
                      0);
        return STATUS_INVALID_SYMBOL;
    }
    /* The program may hold its address, and read it without a copy. */
    heap_find(&self->gpu.memory, found->address, 1)->kind =
        words[2] ? MEMORY_MANAGED : MEMORY_DEVICE;
    words[0] = found->address;
    words[1] = found->declared.size;
    return 0;
}

static uint64_t allocate(answerer *self, uint64_t *words)
{
    model_of(self, words[2]);
    uint64_t size = words[0];
    const allocation *made = size && (size <= free_bytes(self) || words[1] != MEMORY_DEVICE)
                                 ? heap_allocate(&self->gpu.memory, size, (unsigned)words[1])
                                 : NULL;
    words[0] = made ? made->address : 0;
    return made || !size ? 0 : STATUS_NO_MEMORY;
}

static uint64_t check_copy(answerer *self, const uint64_t *words)
{
    allocation *to = heap_find(&self->gpu.memory, words[0], words[1]),
               *from = heap_find(&self->gpu.memory, words[2], words[3]);
    if ((words[0] && !to) || (words[2] && !from))
        return STATUS_INVALID_VALUE;
    device_note_copy(&self->gpu, to, words[1], from);
    return 0;
}

/* What a GPU would refuse, as a status and in words. */
static const char *objection(const answerer *self, const known_kernel *kernel, launch *asked,
                             uint64_t most_shared, uint64_t *status)
{
    static const uint64_t most_blocks[] = {INT32_MAX, 65535, 65535},
                          most_threads[] = {MOST_THREADS, MOST_THREADS, 64};
    uint64_t threads = asked->threads[0] * asked->threads[1] * asked->threads[2];
    *status = STATUS_INVALID_CONFIGURATION;
    for (size_t axis = 0; axis < 3; axis++)
        if (asked->blocks[axis] - 1 >= most_blocks[axis] ||
            asked->threads[axis] - 1 >= most_threads[axis] || threads > MOST_THREADS)
            return "a GPU refuses a grid or a block of that size";
    *status = STATUS_INVALID_VALUE;
    if (kernel->code && kernel->code->most_threads && threads > kernel->code->most_threads)
        return "its blocks are larger than its __launch_bounds__";
    if (asked->dynamic_shared > most_shared ||
        asked->dynamic_shared > (uint64_t)self->gpu.model->shared_kib << 10)
        return "it asks for more shared memory than it may have";
    *status = STATUS_OUT_OF_RESOURCES;
    if (!(asked->resident = resident_blocks(self, kernel, threads, asked->dynamic_shared)))
        return "one of its blocks needs more registers or shared memory than a multiprocessor has";
    *status = STATUS_TOO_LARGE_TO_COOPERATE;
    if (asked->is_cooperative && asked->blocks[0] * asked->blocks[1] * asked->blocks[2] >
                                     asked->resident * (uint64_t)self->gpu.model->multiprocessors)
        return "its blocks can't all run at once, as a cooperative launch needs";
    *status = 0;
    return NULL;
}

static uint64_t run_kernel(answerer *self, pool *scratch, const uint64_t *words, buffer *bytes)
{
    const known_kernel *kernel = &self->kernels.at[words[LAUNCH_KERNEL]];
    launch asked = {kernel->code, .dynamic_shared = words[LAUNCH_SHARED], (uint8_t *)bytes->bytes,
                    .is_cooperative = words[LAUNCH_IS_COOPERATIVE]};
    memcpy(asked.blocks, words + LAUNCH_BLOCKS, sizeof asked.blocks);
    memcpy(asked.threads, words + LAUNCH_THREADS, sizeof asked.threads);
    uint64_t status = 0, sizes = 0;
    for (size_t i = LAUNCH_BLOCKS; i <= LAUNCH_SHARED; i++)
        sizes = hash_mix(sizes, words[i]);
    launch_result ran = {LAUNCH_LACKS,
                         .why = objection(self, kernel, &asked, words[LAUNCH_MOST_SHARED], &status),
                         .output = ""};
    if (!status && kernel->code && bytes->size == kernel->code->parameter_size) {
        ran = launcher_run(self->launches, scratch, &asked);
    } else if (!status) {
        ran.why = kernel->lack ? kernel->lack : "its parameters are not those of its PTX";
        device_doubt_all(&self->gpu);
    }
    if (ran.ending == LAUNCH_FAULTS) {
        self->result->culprit = kernel->done;
        self->result->failure = pool_copy(self->memory, ran.why);
        self->result->failure_at = ran.at;
    } else if (ran.ending == LAUNCH_LACKS) {
        note_skipped(self, kernel->done, ran.at, ran.why, sizes);
    } else {
        usage_add(self->memory, &kernel->done->used, &ran.used);
        kernel->done->is_sampled |= ran.is_sampled;
    }
    *bytes = (buffer){(char *)ran.output, strlen(ran.output)};
    return status;
}

static void skip_call(answerer *self, const uint64_t *words, const char *name)
{
    answerer_skip(self, name,
                  words[0] == SKIP_LACKING
                      ? "the emulator lacks this call"
                      : "NVIDIA's libraries are not emulated, and their cost is unknown",
                  words[1]);
    if (words[0] == SKIP_LIBRARY)
        device_doubt_all(&self->gpu);
}

bool answer(answerer *self, pool *scratch, wire_message *message, buffer *bytes, fault *error)
{
    uint64_t question = message->code, *words = message->words;
    buffer given = *bytes;
    fatbin *home = module_numbered(self, words[0]);
    bool has_kernel = words[0] < self->kernels.count;
    const allocation *holder = heap_find(&self->gpu.memory, words[0], 1);
    message->code = 0;
    bytes->size = 0;
    if (question == ASK_OPEN) {
        open_device(self, words[0]);
    } else if (question == ASK_MODULE && self->launches) {
        return add_module(self, words, given, error);
    } else if (question == ASK_GPU) {
        *bytes = (buffer){(char *)model_of(self, words[0]), sizeof(gpu_model)};
        words[0] = free_bytes(self);
    } else if (question == ASK_KERNEL && home) {
        *bytes = add_kernel(self, home, given.bytes, words);
    } else if (question == ASK_VARIABLE && home) {
        message->code = find_variable(self, home, given.bytes, words);
    } else if (question == ASK_ALLOCATE) {
        message->code = allocate(self, words);
    } else if (question == ASK_FREE) {
        message->code = heap_free(&self->gpu.memory, words[0]) ? 0 : STATUS_INVALID_VALUE;
    } else if (question == ASK_KIND) {
        words[0] = holder ? holder->kind : MEMORY_UNKNOWN;
    } else if (question == ASK_COPY) {
        message->code = check_copy(self, words);
    } else if (question == ASK_OCCUPANCY && has_kernel) {
        words[0] = resident_blocks(self, &self->kernels.at[words[0]], words[1], words[2]);
    } else if (question == ASK_LAUNCH && has_kernel) {
        *bytes = given;
        message->code = run_kernel(self, scratch, words, bytes);
    } else if (question == ASK_SKIP) {
        skip_call(self, words, given.bytes);
    } else {
        return FAIL(error, "the program sent the emulator a message that makes no sense");
    }
    return true;
}
