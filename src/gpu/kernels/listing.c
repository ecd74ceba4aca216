#include "gpu/kernels/listing.h"

#include "gpu/kernels/sass.h"
#include "gpu/ptx/toolkit.h"
#include "object/elf.h"
#include "util/text.h"

#include <string.h>

/* Of one run of nvdisasm, whose memory grows with the code and whose argument has a limit. */
#define BATCH_BYTES (4.0 * MIB)
enum { BATCH_KERNELS = 4000, MOST_INDICES = 12000 };

/* The numbers of the records that `cuobjdump -elf` calls EIATTR_MAX_THREADS and so on. That tool
 * would print all of a cubin's code with them. */
enum { MAX_THREADS = 0x05, REQNTID = 0x10, SYSCALL_OFFSETS = 0x46, NUM_BARRIERS = 0x4c };

typedef struct {
    double block_size, barriers;
} attributes;

/* A record is its format, its number, and a value of 16 bits. In the last format, that many bytes
 * follow. */
static attributes read_attributes(const elf_section *info, const char *symbol, names *reporting)
{
    enum { WITH_BYTES = 4 };
    attributes found = {0};
    struct {
        uint8_t format, number;
        uint16_t value;
    } head;
    for (size_t at = 0; at + sizeof head <= info->head.sh_size;) {
        memcpy(&head, info->bytes + at, sizeof head);
        at += sizeof head;
        uint32_t sizes[3];
        if ((head.number == MAX_THREADS || head.number == REQNTID) &&
            at + sizeof sizes <= info->head.sh_size) {
            memcpy(sizes, info->bytes + at, sizeof sizes);
            found.block_size = (double)sizes[0] * sizes[1] * sizes[2];
        }
        if (head.number == NUM_BARRIERS)
            found.barriers = head.value & UINT8_MAX;
        if (head.number == SYSCALL_OFFSETS)
            names_add(reporting, symbol, symbol);
        at += head.format == WITH_BYTES ? head.value : 0;
    }
    return found;
}

static names *attributes_in(pool *memory, const char *path, names *reporting)
{
    names *all = names_new(memory);
    elf_sections sections = elf_read(memory, path);
    EACH (each, sections) {
        if (!each->name || !each->bytes || !text_starts(each->name, ".nv.info."))
            continue;
        const char *symbol = each->name + strlen(".nv.info.");
        attributes *own = pool_alloc(memory, 1, sizeof *own);
        *own = read_attributes(each, symbol, reporting);
        names_add(all, symbol, own);
    }
    return all;
}

typedef struct {
    shipped_kernels kernels; /* of one cubin */
    child code;
} batch;

typedef LIST(batch) batches;

static bool start_batch(workbench *bench, batch *self, fault *error)
{
    pool *memory = bench->memory;
    const code_file *home = self->kernels.at[0]->home;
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
                                          text_join(memory, indices, ","))};
    return child_start(&self->code, &code, error);
}

static bool finish_batch(workbench *bench, batch *self, fault *error)
{
    pool *scratch = pool_new();
    const shipped_kernel *first = self->kernels.at[0];
    names *reporting = names_new(scratch),
          *declared = attributes_in(scratch, first->home->path, reporting);
    sass_listing read = sass_start(scratch, reporting);
    bool done = toolkit_finish(&self->code, bench->nvdisasm, sass_take_line, &read, error);
    const char *lack = NULL;
    if (!done && (strcasestr(error->text, "architecture") || strcasestr(error->text, "version")))
        lack = pool_format(bench->memory,
                           "this nvdisasm can't read %s; use the one of the toolkit that built it",
                           first->arch);
    done = done || lack || FAIL_IN(error, first->file, "%s", pool_copy(scratch, error->text));
    EACH (each, self->kernels) {
        const char *symbol = (*each)->symbol;
        const attributes *own = names_get(declared, symbol);
        kernel_facts *facts = pool_alloc(bench->memory, 1, sizeof *facts);
        done = done &&
               (lack || tally_facts(read.functions, bench->memory, symbol, &bench->room, facts) ||
                FAIL_IN(error, first->file, "nvdisasm shows no code for %s", symbol));
        facts->lack = lack;
        facts->block_size = own ? own->block_size : 0;
        facts->barriers = own ? own->barriers : 0;
        (*each)->facts = facts;
    }
    pool_free(scratch);
    return done;
}

static batches plan_batches(pool *memory, shipped_kernels wanted)
{
    kernel_groups by_cubin = {0};
    batches all = {0};
    EACH (each, wanted)
        kernel_groups_add(memory, &by_cubin, (*each)->home->path, *each);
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
    EACH (each, all)
        if (each->code.pid)
            child_finish(&each->code, 0);
    return done;
}
