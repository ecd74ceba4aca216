#include "results/provenance.h"

#include "os/host.h"
#include "results/document.h"
#include "util/contents.h"
#include "util/globs.h"
#include "util/json_shape.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>

static bool is_project_library(pool *memory, const provenance *self, const char *file)
{
    if (file_same(file, self->program))
        return false;
    if (!self->built)
        return path_inside(file, path_folder(memory, self->program)) &&
               glob_matches("*.so*", path_name(file));
    /* By name, because the loader may have found another copy than the one that was built. */
    JSON_EACH (library, json_get(self->built, "libraries"))
        if (cJSON_IsString(library) && text_is(path_name(library->valuestring), path_name(file)))
            return true;
    return false;
}

bool provenance_load(pool *memory, const char *program, strings loaded, provenance *self,
                     fault *error)
{
    static const shape expected[] = {{"git", cJSON_Object, false},
                                     {"toolchain", cJSON_Object, false},
                                     {"features", cJSON_Array, false},
                                     {"libraries", cJSON_Array, false},
                                     {0}};
    *self = (provenance){.program = program};
    const char *path = pool_format(memory, "%s" PROVENANCE_SUFFIX, program);
    if (file_exists(path)) {
        self->built = json_load(memory, path, error);
        if (!self->built || !document_check_version(self->built, path, error) ||
            !shape_check(self->built, expected, path, "the provenance file", error))
            return false;
    }
    EACH (file, loaded)
        if (is_project_library(memory, self, *file))
            PUSH(memory, self->libraries, *file);
    return true;
}

/* One hash over the program and its libraries, or null if one can't be read. */
static const char *provenance_hash(pool *memory, const provenance *self)
{
    uint64_t hash = HASH_START;
    bool readable = contents_hash(self->program, &hash);
    EACH (library, self->libraries)
        readable = readable && contents_hash(*library, &hash);
    return readable ? pool_format(memory, "fnv1a64:%016" PRIx64, hash) : NULL;
}

const char *provenance_source(pool *memory, const provenance *self, const char *file)
{
    const char *root = json_text(self->built, "source_root"), *real = path_real(memory, file);
    const char *inside = root ? path_inside(real ? real : file, root) : NULL;
    return inside ? inside : file;
}

static cJSON *put_section(cJSON *head, const char *name, strings keys, const cJSON *known)
{
    cJSON *section = json_put_object(head, name);
    EACH (key, keys)
        json_put_text(section, *key, NULL);
    JSON_EACH (member, known)
        json_put(section, member->string, json_new_copy(member));
    return section;
}

cJSON *provenance_head(pool *memory, const provenance *self)
{
    cJSON *head = json_own(memory, cJSON_CreateObject());
    put_section(head, "git", STRINGS("commit", "dirty"), json_get(self->built, "git"));
    /* Every key of `toolchain` is compared, so a new one would reject every stored baseline. */
    cJSON *toolchain =
        put_section(head, "toolchain",
                    STRINGS("build_type", "compilers", "cuda_arch", "debug_assertions", "flags",
                            "link_flags", "lto", "nvcc", "opt_level", "project_version",
                            "ptx_version", "target_features", "target_triple"),
                    json_get(self->built, "toolchain"));
    host_identity host = host_identify(memory);
    json_put_text(toolchain, "host_arch", host.arch);
    json_put_text(toolchain, "host_os", host.os);
    json_put_text(toolchain, "cpu_model", host.model);
    json_put_text(head, "cpu_id", host.cpu_id);
    put_section(head, "device",
                STRINGS("name", "uuid", "compute_capability", "sm_arch", "driver_version",
                        "runtime_version", "toolchain_version", "vram_total_mb"),
                NULL);
    put_section(
        head, "power_clock",
        STRINGS("persistence_mode", "power_limit_w", "graphics_clock_mhz", "memory_clock_mhz"),
        NULL);
    json_put(head, "features",
             json_new_strings(json_strings(memory, json_get(self->built, "features"))));
    json_put_text(head, "program_hash", provenance_hash(memory, self));
    json_put_text(head, "timestamp", host_timestamp(memory));
    json_put_text(head, "myelin_version", MYELIN_VERSION);
    return head;
}
