#include "gpu/kernels/shipment.h"

#include "gpu/kernels/gather.h"
#include "gpu/kernels/triton.h"
#include "gpu/kernels/vendor.h"

#include <string.h>

/* The objects of one CMake target count as one file, since some hold only host code. */
static const char *unit_of(pool *memory, const char *path)
{
    const char *end = strstr(path, "CMakeFiles/") ? strstr(path, ".dir/") : NULL;
    return end ? pool_slice(memory, path, (size_t)(end - path)) : path;
}

static void read_files(workbench *bench, gathered_files files, architectures wanted, shipment *made)
{
    strings own[VENDORS] = {{0}};
    EACH (each, files)
        PUSH(bench->memory, own[vendor_of_file(each->path) - vendors], each->path);
    for (size_t i = 0; i < VENDORS && !made->lacks; i++)
        if (own[i].count && !(made->lacks = vendors[i].lacks(bench)))
            vendors[i].read(bench, own[i], wanted, made);
}

static const char *label_of(const names *by_path, const char *path)
{
    const gathered_file *known = path ? names_get(by_path, path) : NULL;
    return known ? known->label : path;
}

bool shipment_read(workbench *bench, strings paths, architectures wanted, shipment *made,
                   fault *error)
{
    pool *memory = bench->memory;
    gathered_files files = {0};
    names *by_path = names_new(memory), *filled = names_new(memory);
    *made = (shipment){0};
    EACH (path, paths) {
        if (gather(bench, *path, &files, error))
            continue;
        if (error->past_limit)
            return FAIL_LIMIT(error, ((place){*path, 0, 0}), "%s", pool_copy(memory, error->text));
        shipment_note_broken(memory, made, *path, error);
        names_add(filled, unit_of(memory, *path), *path);
    }
    EACH (each, files)
        names_add(by_path, each->path, each);
    read_files(bench, files, wanted, made);
    EACH (each, made->kernels) {
        if (!triton_describe(memory, (*each)->file, *each, error))
            diagnostics_add(memory, &made->broken, true, (place){(*each)->file, 0, 0}, "%s",
                            error->text);
        (*each)->file = label_of(by_path, (*each)->file);
    }
    EACH (each, made->broken)
        each->at.file = label_of(by_path, each->at.file);
    EACH (path, made->filled)
        names_add(filled, unit_of(memory, ((gathered_file *)names_get(by_path, *path))->named),
                  *path);
    EACH (path, paths)
        if (names_add(filled, unit_of(memory, *path), *path) && !made->lacks)
            diagnostics_add(memory, &made->empty, true, (place){*path, 0, 0},
                            "holds no CUDA kernel, nor one for AMD; name a file that does, or with "
                            "-dlto or -fgpu-rdc the program that it goes into");
    return true;
}
