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
    return text && fields.count > START_TIME && strstr(text, " (ctest") &&
                   !text_is(fields.at[STATE], "Z")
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

bool run_turn_await(pool *queue, const char *folder, fault *error)
{
    if (!folder_writable(folder, error) ||
        !file_lock(queue, path_join(queue, folder, ".lock"), error))
        return false;
    while (is_anothers(path_join(queue, folder, OWNER_FILE)))
        usleep(20000);
    return true;
}

bool run_turn_take(pool *memory, const char *folder, fault *error)
{
    return file_write(path_join(memory, folder, OWNER_FILE), identity(memory, getppid()), error);
}

run_turn run_turn_of(pool *memory, const char *folder)
{
    const char *path = path_join(memory, folder, OWNER_FILE), *owner = file_text(memory, path);
    return is_anothers(path)                                          ? TURN_ANOTHERS
           : owner && text_starts(owner, identity(memory, getppid())) ? TURN_OURS
                                                                      : TURN_NOT_TAKEN;
}

/* The name stays, since under --repeat the report comes again. */
void run_turn_end(pool *memory, const char *folder)
{
    const char *path = path_join(memory, folder, OWNER_FILE);
    fault unwritten;
    if (!file_write(path, pool_format(memory, "%s ended", identity(memory, getppid())), &unwritten))
        unlink(path);
}
