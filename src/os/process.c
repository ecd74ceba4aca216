#include "os/process.h"

#include "os/child.h"
#include "os/recent.h"
#include "util/descriptors.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

strings process_mapped_files(pool *memory, long pid)
{
    const char *maps = file_text(memory, pool_format(memory, "/proc/%ld/maps", pid));
    strings lines = text_split(memory, maps ? maps : "", "\n"), files = {0};
    EACH (line, lines)
        if (strchr(*line, '/'))
            PUSH(memory, files, strchr(*line, '/'));
    strings_sort_unique(&files);
    return files;
}

/* As ldd does it. */
strings process_linked_files(pool *memory, const char *program, strings environment)
{
    strings files = {0};
    child_plan plan = {.command = STRINGS(program)};
    strings_append(memory, &plan.environment, environment);
    PUSH(memory, plan.environment, "LD_TRACE_LOADED_OBJECTS=1");
    child_result result;
    fault ignored;
    if (!child_run(memory, &plan, 60e6, &result, &ignored))
        return files;
    strings lines = text_split(memory, result.output.bytes, "\n");
    EACH (line, lines) {
        const char *start = strchr(*line, '/'), *end = strrchr(*line, '(');
        const char *real =
            start && end > start
                ? path_real(memory, pool_slice(memory, start, (size_t)(end - start - 1)))
                : NULL;
        if (real)
            PUSH(memory, files, real);
    }
    return files;
}

process_identity process_identify(pool *memory, long pid)
{
    enum { STATE, START_TIME = 19 }; /* of the fields after the name, which may hold anything */
    const char *text = file_text(memory, pool_format(memory, "/proc/%ld/stat", pid)),
               *open = text ? strchr(text, '(') : NULL, *close = open ? strrchr(open, ')') : NULL;
    strings fields = text_split(memory, close ? close + 1 : "", " ");
    if (!close || fields.count <= START_TIME || text_is(fields.at[STATE], "Z"))
        return (process_identity){0};
    return (process_identity){pool_slice(memory, open + 1, (size_t)(close - open - 1)),
                              fields.at[START_TIME]};
}

const char *process_path_of(pool *memory, int descriptor)
{
    return pool_format(memory, "/proc/%d/fd/%d", (int)getpid(), descriptor);
}

static strings words_in(pool *memory, long pid, const char *file)
{
    strings words = {0};
    buffer line = {0};
    fault gone;
    file_read(memory, pool_format(memory, "/proc/%ld/%s", pid, file), 16 * MIB, &line, &gone);
    for (size_t at = 0; at < line.size; at += strlen(line.bytes + at) + 1)
        PUSH(memory, words, line.bytes + at);
    return words;
}

strings process_arguments(pool *memory, long pid)
{
    return words_in(memory, pid, "cmdline");
}

strings process_first_environment(pool *memory, long pid)
{
    return words_in(memory, pid, "environ");
}

strings process_open_files(pool *memory, long pid)
{
    strings links = folder_entries(memory, pool_format(memory, "/proc/%ld/fd", pid)), files = {0};
    EACH (link, links)
        if (path_real(memory, *link))
            PUSH(memory, files, path_real(memory, *link));
    return files;
}

int process_borrow_output(pool *memory, long pid, int descriptor)
{
    const char *path = pool_format(memory, "/proc/%ld/fd/%d", pid, descriptor);
    struct stat info;
    if (stat(path, &info) == 0 && (S_ISFIFO(info.st_mode) || S_ISCHR(info.st_mode)))
        return descriptor_adopt(memory, open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
    /* A file that is opened again has a position of its own, and the two would write over each
     * other. */
    int process = descriptor_adopt(memory, (int)syscall(SYS_pidfd_open, pid, 0));
    return descriptor_adopt(memory, (int)syscall(SYS_pidfd_getfd, process, descriptor, 0));
}
