#include "emulator/launches.h"

#include "emulator/cost.h"

#include <inttypes.h>

enum { MOST_KEPT_BYTES = 96 << 20, BYTES_AN_INSTRUCTION = 100, MOST_MISSES = 2 };

typedef struct {
    allocation *which;
    uint64_t size;
    bool is_written;
    uint8_t *after; /* its bytes, if the launch changed them */
} touch;

typedef struct {
    LIST(touch) touched;
    uint64_t effort, bytes;
    uint64_t before; /* a hash of what it met; 0 if its results were not kept */
    unsigned misses;
    usage used; /* has no launches if it was not kept */
} earlier_launch;

static void release(void *self)
{
    pool_free(((launcher *)self)->kept);
}

static void forget(launcher *self)
{
    pool_free(self->kept);
    self->kept = pool_new();
    self->seen = names_new(self->kept);
    self->kept_bytes = 0;
}

launcher *launcher_new(pool *memory, device *gpu)
{
    launcher *self = pool_alloc(memory, 1, sizeof *self);
    self->gpu = gpu;
    forget(self);
    pool_adopt(memory, release, self);
    return self;
}

static void doubt_one(device *self, allocation *which)
{
    which->is_unsure = true;
    self->host_is_unsure |= which->kind != MEMORY_DEVICE;
}

void device_doubt_all(device *self)
{
    EACH (each, self->memory.all)
        doubt_one(self, *each);
}

void device_note_copy(device *self, allocation *target, uint64_t size, const allocation *source)
{
    if (source && source->is_unsure && target)
        doubt_one(self, target);
    else if (source && source->is_unsure)
        self->host_is_unsure = true;
    else if (target && size == target->size)
        target->is_unsure = false;
}

static uint64_t hash_bytes(uint64_t hash, const uint8_t *bytes, uint64_t size)
{
    uint64_t parts[4] = {hash, size}, words[4], at = 0;
    for (; at + sizeof words <= size; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words);
        for (size_t i = 0; i < COUNT(parts); i++)
            parts[i] = hash_mix(parts[i], words[i]);
    }
    for (; at < size; at++)
        parts[0] = hash_mix(parts[0], bytes[at]);
    for (size_t i = 0; i < COUNT(parts); i++)
        hash = hash_mix(hash, parts[i]);
    return hash;
}

/* 0 where hashing would cost more than it can save. */
static uint64_t hash_memory(const earlier_launch *self)
{
    uint64_t hash = 0;
    if (self->misses > MOST_MISSES || self->bytes > self->effort * BYTES_AN_INSTRUCTION)
        return 0;
    EACH (each, self->touched)
        hash = hash_bytes(hash, each->which->bytes, each->which->size);
    return hash | 1;
}

static bool spread_doubt(device *gpu, const earlier_launch *ran)
{
    bool is_unsure = gpu->host_is_unsure;
    EACH (each, ran->touched)
        is_unsure |= each->which->is_unsure;
    EACH (each, ran->touched)
        if (is_unsure && each->is_written)
            doubt_one(gpu, each->which);
    return is_unsure;
}

static bool touches_the_same(const earlier_launch *a, const earlier_launch *b)
{
    for (size_t i = 0; a->touched.count == b->touched.count && i < a->touched.count; i++)
        if (a->touched.at[i].which != b->touched.at[i].which)
            return false;
    return a->touched.count == b->touched.count;
}

/* Its results are kept from its second run on, when what it touches is known beforehand. */
static earlier_launch summary(launcher *self, const machine *ran, const earlier_launch *last,
                              uint64_t before)
{
    earlier_launch made = {.effort = ran->effort, .misses = last->misses + (last->before != 0)};
    uint64_t written = 0;
    EACH (each, ran->touched) {
        PUSH(self->kept, made.touched,
             (touch){*each, (*each)->size, (*each)->written_in == self->gpu->launches, NULL});
        made.bytes += (*each)->size;
        written += (*each)->written_in == self->gpu->launches ? (*each)->size : 0;
    }
    self->kept_bytes += sizeof made + 128 + 2 * made.touched.count * sizeof(touch);
    if (!before || ran->ending || ran->is_sampled || ran->has_effects ||
        !touches_the_same(last, &made))
        return made;
    bool has_changed = hash_memory(last) != before;
    if (has_changed && written > MOST_KEPT_BYTES / 2)
        return made;
    made.before = before;
    EACH (each, made.touched)
        if (each->is_written && has_changed)
            each->after =
                memcpy(pool_alloc(self->kept, each->size, 1), each->which->bytes, each->size);
    self->kept_bytes += has_changed ? written : 0;
    return made;
}

static launch_result run_anew(launcher *self, pool *memory, const launch *asked,
                              earlier_launch *last, uint64_t before)
{
    text_builder output;
    machine running = {
        .memory = memory, .gpu = self->gpu, .asked = asked, .output = text_open(&output)};
    bool is_repeat = last->effort > 0;
    self->gpu->launches++;
    grid_run(&running);
    launch_result result = {running.ending,
                            running.ended_at,
                            running.why,
                            text_close(memory, &output),
                            cost_of_launch(memory, &running),
                            running.is_sampled};
    *last = summary(self, &running, last, before);
    if (!running.ending && (is_repeat || running.is_sampled)) {
        usage_add(self->kept, &last->used, &result.used);
        self->kept_bytes += 2 * result.used.lines.count * sizeof(line_counts);
    }
    last->effort = running.is_sampled ? UINT64_MAX / BYTES_AN_INSTRUCTION : last->effort;
    last->misses += running.is_sampled ? MOST_MISSES + 1 : 0;
    return result;
}

static earlier_launch *find_earlier(launcher *self, const launch *asked)
{
    uint64_t hash =
        hash_bytes(asked->dynamic_shared, asked->parameters, asked->kernel->parameter_size);
    for (size_t axis = 0; axis < 3; axis++)
        hash = hash_mix(hash_mix(hash, asked->blocks[axis]), asked->threads[axis]);
    char key[64];
    snprintf(key, sizeof key, "%p %" PRIx64, (void *)asked->kernel, hash);
    if (self->kept_bytes > MOST_KEPT_BYTES)
        forget(self);
    if (!names_get(self->seen, key))
        names_add(self->seen, pool_copy(self->kept, key),
                  pool_alloc(self->kept, 1, sizeof(earlier_launch)));
    return names_get(self->seen, key);
}

launch_result launcher_run(launcher *self, pool *memory, const launch *asked)
{
    device *gpu = self->gpu;
    earlier_launch *last = find_earlier(self, asked);
    uint64_t before = last->effort ? hash_memory(last) : 0;
    launch_result result = {.output = "", .used = last->used};
    if (before && before == last->before) {
        last->misses = 0;
        EACH (each, last->touched)
            if (each->after)
                memcpy(each->which->bytes, each->after, each->size);
    } else if (last->used.launches > 0 && gpu->effort + last->effort > gpu->budget) {
        result.is_sampled = true;
    } else {
        result = run_anew(self, memory, asked, last, before);
    }
    bool is_unsure = spread_doubt(gpu, last);
    if (result.is_sampled || result.ending)
        device_doubt_all(gpu);
    if (result.ending == LAUNCH_FAULTS && (is_unsure || result.is_sampled)) {
        result.ending = LAUNCH_LACKS;
        result.why = pool_format(memory, "after work that did not run, it %s", result.why);
    }
    result.is_sampled |= is_unsure;
    return result;
}
