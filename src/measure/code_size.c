/* The code and constants of the program and of the project libraries that it loads: what binutils'
 * `size` calls text, less the paths in it. Those come from __FILE__ and the search path, and would
 * make the same code larger in a folder with a longer name, as the base's has. */
#include "measure/metrics.h"

#include "object/elf.h"
#include "util/globs.h"
#include "util/text.h"

#include <string.h>

/* The padding between constants moves with the paths. */
#define RESOLUTION 64

enum { SHORTEST_PATH = 8, STRING_ALIGNMENT = 8 };

static bool is_path(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ')
            return false;
    return length >= SHORTEST_PATH && *text == '/';
}

/* Each with the zeros that align the next string. */
static size_t bytes_of_paths(const char *bytes, size_t size)
{
    size_t total = 0;
    for (size_t at = 0, end; at < size; at = end) {
        size_t length = strnlen(bytes + at, size - at);
        end = at + length + 1;
        if (end > size || !is_path(bytes + at, length))
            continue;
        while (end < size && end % STRING_ALIGNMENT && !bytes[end])
            end++;
        total += end - at;
    }
    return total;
}

static double size_of(const char *file)
{
    pool *scratch = pool_new();
    elf_sections all = elf_read(scratch, file);
    size_t bytes = 0;
    EACH (section, all) {
        if ((section->head.sh_flags & (SHF_ALLOC | SHF_WRITE)) != SHF_ALLOC || !section->bytes)
            continue;
        bytes += section->head.sh_size;
        if (section->name && any_glob_matches(STRINGS(".rodata*", ".dynstr"), section->name))
            bytes -= bytes_of_paths(section->bytes, section->head.sh_size);
    }
    pool_free(scratch);
    return (double)bytes;
}

static bool measure(bench_program *program, const program_case *which, const metric_settings *asked,
                    series *into, fault *why)
{
    (void)which, (void)asked;
    strings files = {0};
    PUSH(program->memory, files, program->built.program);
    strings_append(program->memory, &files, program->built.libraries);
    /* The size of a shell or an interpreter would never change, whatever it runs. */
    if (!program->found.is_certain && !program->built.built &&
        (!strchr(program->plan.command.at[0], '/') ||
         any_glob_matches(STRINGS("/bin/*", "/usr/bin/*"), program->built.program)))
        return FAIL(why, "the command starts %s, which is not the project's", files.at[0]);
    double total = 0;
    EACH (file, files) {
        double bytes = size_of(*file);
        if (bytes == 0)
            return FAIL_IN(why, *file, "is not a 64-bit ELF file with sections");
        total += bytes;
    }
    PUSH(program->memory, into->values, total);
    return true;
}

const meter code_size_meter = {
    {"code_size", "B", .exact = true, .resolution = RESOLUTION}, true, measure};
