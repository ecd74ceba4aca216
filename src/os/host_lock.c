#include "os/host_lock.h"

#include "util/files.h"

#include <stdlib.h>

#define HOLDER_VARIABLE "MYELIN_HOLDS_HOST"

static pool *held;

const char *host_lock_path(pool *memory, const char *name)
{
    /* Not TMPDIR, which CI jobs each have their own of. */
    const char *folder = getenv("MYELIN_LOCK_DIR");
    return pool_format(memory, "%s/myelin-%s.lock", folder && *folder ? folder : "/tmp", name);
}

bool host_lock_take(void (*before_waiting)(void), fault *error)
{
    if (getenv(HOLDER_VARIABLE))
        return true;
    setenv(HOLDER_VARIABLE, "1", 1);
    held = pool_new();
    return file_lock_telling(held, host_lock_path(held, "host"), before_waiting, error);
}

void host_lock_give_up(void)
{
    pool_free(held);
    held = NULL;
}
