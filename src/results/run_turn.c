#include "results/run_turn.h"

#include "os/process.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

#define OWNER_FILE ".owner"

/* The id and the start time, since ids are used again. Empty unless it is a live ctest or `myelin
 * diff`: the parent of an orphan is init, whose turn would never end. */
static const char *identity(pool *memory, long pid)
{
    process_identity found = process_identify(memory, pid);
    return found.name && (text_starts(found.name, "ctest") || text_starts(found.name, "myelin"))
               ? pool_format(memory, "%ld %s", pid, found.start_time)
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

bool run_turn_is_under_ctest(pool *memory)
{
    return *identity(memory, getppid());
}
