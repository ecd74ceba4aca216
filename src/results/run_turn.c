#include "results/run_turn.h"

#include "base/files.h"
#include "base/folders.h"
#include "base/paths.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWNER_FILE ".owner"

/* The id and the start time, since ids are used again. Empty unless it is a live ctest: the parent
 * of an orphan is init, whose turn would never end. */
static const char *identity(pool *memory, long pid)
{
    enum { STATE, START_TIME = 19 }; /* of the fields after the name, which may hold anything */
    const char *text = file_text(memory, pool_format(memory, "/proc/%ld/stat", pid)),
               *name_end = text ? strrchr(text, ')') : NULL;
    strings fields = text_split(memory, name_end ? name_end + 1 : "", " ");
    return fields.count > START_TIME && strstr(text, " (ctest") && !text_is(fields.at[STATE], "Z")
               ? pool_format(memory, "%ld %s", pid, fields.at[START_TIME])
               : "";
}

static bool is_anothers(const char *path)
{
    pool *scratch = pool_new();
    const char *owner = file_text(scratch, path);
    long pid = owner ? strtol(owner, NULL, 10) : 0;
    bool taken = pid && pid != getppid() && text_is(identity(scratch, pid), owner);
    pool_free(scratch);
    return taken;
}

bool run_turn_take(pool *memory, const char *folder, fault *error)
{
    pool *queue = pool_new();
    const char *path = path_join(memory, folder, OWNER_FILE);
    bool first = folder_writable(folder, error) &&
                 file_lock(queue, path_join(memory, folder, ".lock"), error);
    while (first && is_anothers(path))
        usleep(20000);
    /* On a full disk the run has to go on far enough to disown the last one's results. */
    fault unwritten;
    if (first)
        file_write(path, identity(memory, getppid()), &unwritten);
    pool_free(queue);
    return first;
}

void run_turn_end(pool *memory, const char *folder)
{
    const char *path = path_join(memory, folder, OWNER_FILE);
    if (text_is(file_text(memory, path), identity(memory, getppid())))
        unlink(path);
}
