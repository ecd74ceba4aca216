#include "kernels/study.h"

#include "kernels/listing.h"
#include "ptx/toolkit.h"
#include "util/text.h"

/* Of one run of nvdisasm, whose memory grows with the code and whose argument has a limit. */
#define BATCH_BYTES (4.0 * MIB)
enum { BATCH_KERNELS = 4000, MOST_INDICES = 12000 };

typedef struct {
    shipped_kernels kernels; /* of one cubin */
    child code, attributes;
} batch;

typedef LIST(batch) batches;

static bool start(workbench *bench, batch *self, fault *error)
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

static bool finish(workbench *bench, batch *self, fault *error)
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

static batches plan(pool *memory, shipped_kernels wanted)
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
bool study_kernels(workbench *bench, shipped_kernels wanted, fault *error)
{
    batches all = plan(bench->memory, wanted);
    bool done = !all.count || start(bench, all.at, error);
    for (size_t i = 0; done && i < all.count; i++)
        done = (i + 1 == all.count || start(bench, &all.at[i + 1], error)) &&
               finish(bench, &all.at[i], error);
    EACH (each, all) {
        if (each->code.pid)
            child_finish(&each->code, 0);
        if (each->attributes.pid)
            child_finish(&each->attributes, 0);
    }
    return done;
}
