#include "gpu/kernels/workbench.h"

#include "gpu/ptx/toolkit.h"
#include "util/contents.h"
#include "util/text.h"

#include <string.h>
#include <strings.h>

enum { MOST_KEPT_LINES = 300000 };

workbench workbench_open(pool *memory)
{
    return (workbench){memory,
                       .room = MOST_KEPT_LINES,
                       .cuobjdump = toolkit_find(memory, "cuobjdump"),
                       .nvdisasm = toolkit_find(memory, "nvdisasm"),
                       .readelf = toolkit_find_llvm(memory, "llvm-readelf"),
                       .objdump = toolkit_find_llvm(memory, "llvm-objdump"),
                       .assembled = names_new(memory)};
}

const char *workbench_path(workbench *self, const char *suffix)
{
    return pool_format(self->memory, "%s/%zu%s", self->scratch, ++self->made, suffix);
}

bool architecture_parse(const char *text, ptx_target *target)
{
    if (strncasecmp(text, "gfx", 3) != 0 || !text[3])
        return ptx_target_parse(text, target);
    *target = (ptx_target){0};
    snprintf(target->name, sizeof target->name, "%.*s", (int)strcspn(text, ":"), text);
    text_lower(target->name);
    return true;
}

bool architecture_is_wanted(architectures wanted, const char *arch)
{
    ptx_target target = {0};
    architecture_parse(arch, &target);
    EACH (each, wanted)
        if (each->number
                ? each->number == target.number && (!each->suffix || each->suffix == target.suffix)
                : text_is(each->name, target.name))
            return true;
    return !wanted.count;
}

void shipment_note_broken(pool *memory, shipment *self, const char *path, const fault *error)
{
    bool is_inside = error->file_length == strlen(path) && text_starts(error->text, path);
    diagnostics_add(memory, &self->broken, true, (place){path, is_inside ? error->line : 0, 0},
                    "%s", error->text + (is_inside || error->line ? error->cause : 0));
}

uint64_t workbench_hash(const char *bytes, size_t size)
{
    uint64_t hash = HASH_START + size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash | 1;
}
