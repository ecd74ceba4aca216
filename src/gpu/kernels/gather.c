#include "gpu/kernels/gather.h"

#include "gpu/kernels/wheel.h"
#include "object/elf.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <ar.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ENTRIES = 1000000, HEAD_BYTES = 17 };

static const char *const device_sections[] = {".nv_fatbin", "__nv_relfatbin", ".hip_fatbin", NULL};
static const char *const containers[] = {"\x50\xed\x55\xba", "__CLANG_OFFLOAD_", "CCOB", NULL};

/* A file that is cut counts too, so that it is reported. */
static bool has_device_section(const char *path)
{
    pool *scratch = pool_new();
    Elf64_Ehdr top = elf_top(path);
    elf_sections sections = elf_read(scratch, path);
    bool has_any = top.e_machine == EM_CUDA || top.e_machine == EM_AMDGPU ||
                   (top.e_ident[EI_CLASS] == ELFCLASS64 && top.e_shoff && !sections.count);
    EACH (each, sections)
        has_any |=
            each->name && each->bytes && strings_have(strings_of(device_sections), each->name);
    pool_free(scratch);
    return has_any;
}

static bool names_a_device_section(const char *path)
{
    pool *scratch = pool_new();
    buffer whole = elf_map(scratch, path);
    bool has_any = false;
    for (const char *const *name = device_sections; *name && whole.bytes && !has_any; name++)
        has_any = memmem(whole.bytes, whole.size, *name, strlen(*name) + 1);
    pool_free(scratch);
    return has_any;
}

/* Triton keeps the PTX of each cubin beside it. */
static bool has_device_code(pool *memory, const char *path)
{
    for (const char *const *magic = containers; *magic; magic++)
        if (contents_start_with(path, *magic))
            return true;
    if (text_ends(path, ".ptx"))
        return !file_exists(pool_format(memory, "%.*scubin", (int)(strlen(path) - 3), path));
    return contents_start_with(path, ELFMAG)
               ? has_device_section(path)
               : contents_start_with(path, ARMAG) && names_a_device_section(path);
}

bool gather_folder(pool *memory, const char *folder, strings *paths, fault *error)
{
    strings waiting = {0};
    names *seen = names_new(memory);
    size_t count = 0;
    PUSH(memory, waiting, folder);
    for (size_t i = 0; i < waiting.count; i++) {
        if (access(waiting.at[i], R_OK | X_OK) != 0)
            return FAIL(error, "cannot read %s: %s", waiting.at[i], strerror(errno));
        strings entries = folder_entries(memory, waiting.at[i]);
        if ((count += entries.count) > MOST_ENTRIES)
            return FAIL_LIMIT(error, (place){0}, "has more files than the limit of %d",
                              MOST_ENTRIES);
        EACH (path, entries) {
            struct stat own, target;
            if (lstat(*path, &own) != 0 || stat(*path, &target) != 0 ||
                strings_have(STRINGS(".git", "myelin-base", "CMakeFiles"), path_name(*path)))
                continue;
            if (S_ISDIR(own.st_mode))
                PUSH(memory, waiting, *path);
            else if (S_ISREG(target.st_mode) &&
                     (text_ends(*path, ".whl") || access(*path, R_OK) != 0 ||
                      has_device_code(memory, *path)) &&
                     names_add(seen, path_real(memory, *path), *path))
                PUSH(memory, *paths, *path);
        }
    }
    return true;
}

/* With what Triton says of its kernels. */
static bool may_matter(const wheel_member *member)
{
    char head[HEAD_BYTES] = "";
    wheel_peek(member, head, sizeof head - 1);
    bool matters = text_starts(head, ELFMAG) || text_starts(head, ARMAG) ||
                   text_ends(member->name, ".ptx") || text_ends(member->name, ".json") ||
                   text_ends(member->name, ".ttir");
    for (const char *const *magic = containers; *magic; magic++)
        matters |= text_starts(head, *magic);
    return matters;
}

/* Each of its folders becomes one with a number for a name, so that no name leads anywhere else. */
static bool gather_wheel(workbench *bench, const char *wheel, const char *named,
                         gathered_files *found, fault *error)
{
    pool *memory = bench->memory, *scratch = pool_new();
    wheel_members members = {0};
    gathered_files unpacked = {0};
    names *folders = names_new(scratch);
    bool is_sound = wheel_list(scratch, elf_map(scratch, wheel), &members, error);
    EACH (member, members) {
        if (!is_sound || !may_matter(member))
            continue;
        const char *name = path_name(member->name),
                   *inside = pool_slice(scratch, member->name, (size_t)(name - member->name));
        if (!names_get(folders, inside))
            names_add(folders, inside, workbench_path(bench, ""));
        const char *folder = names_get(folders, inside),
                   *path = pool_format(memory, "%s/_%s", folder, name);
        is_sound = folder_make(folder, error) && wheel_extract(member, path, error);
        PUSH(scratch, unpacked,
             (gathered_file){path, pool_format(memory, "%s/%s", wheel, member->name), named});
    }
    EACH (each, unpacked)
        if (is_sound && has_device_code(scratch, each->path))
            PUSH(memory, *found, *each);
    pool_free(scratch);
    return is_sound;
}

static bool gather_file(workbench *bench, const char *path, const char *named,
                        gathered_files *found, fault *error)
{
    if (access(path, R_OK) != 0)
        return FAIL(error, "cannot read: %s", strerror(errno));
    if (!contents_state(path).size)
        return FAIL(error, "is empty");
    if (text_ends(path, ".whl") || contents_start_with(path, WHEEL_MAGIC))
        return gather_wheel(bench, path, named, found, error);
    PUSH(bench->memory, *found, (gathered_file){path, path, named});
    return true;
}

bool gather(workbench *bench, const char *named, gathered_files *found, fault *error)
{
    strings paths = {0};
    if (!folder_exists(named))
        return gather_file(bench, named, named, found, error);
    if (!gather_folder(bench->memory, named, &paths, error))
        return false;
    EACH (path, paths)
        if (!gather_file(bench, *path, named, found, error)) {
            bool is_past_limit = error->past_limit;
            fault_set(error, (place){0}, "%s: %s", *path, pool_copy(bench->memory, error->text));
            error->past_limit = is_past_limit;
            return false;
        }
    return true;
}
