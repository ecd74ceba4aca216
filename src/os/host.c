#include "os/host.h"

#include "util/files.h"
#include "util/text.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

const char *proc_field(pool *memory, const char *text, const char *key)
{
    for (; *text; text += strcspn(text, "\n"), text += *text == '\n') {
        if (!text_starts(text, key))
            continue;
        const char *rest = text + strlen(key);
        rest += strspn(rest, " \t");
        if (*rest == ':')
            return text_trim(memory, pool_slice(memory, rest + 1, strcspn(rest + 1, "\n")));
    }
    return NULL;
}

const char *cpuinfo_model(pool *memory, const char *cpuinfo)
{
    const char *name = proc_field(memory, cpuinfo, "model name");
    if (name && *name)
        return name;
    /* AArch64 gives only numbers. They are kept as numbers: a table of names would grow, and a
     * machine whose name changed would lose its baselines. */
    const char *maker = proc_field(memory, cpuinfo, "CPU implementer");
    const char *part = proc_field(memory, cpuinfo, "CPU part");
    return maker && part ? pool_format(memory, "implementer %s part %s", maker, part) : NULL;
}

const char *cpuinfo_id(pool *memory, const char *cpuinfo)
{
    strings keys = STRINGS("cpu family", "model", "CPU implementer", "CPU part"), numbers = {0};
    EACH (key, keys)
        if (proc_field(memory, cpuinfo, *key))
            PUSH(memory, numbers, proc_field(memory, cpuinfo, *key));
    return numbers.count ? text_join(memory, numbers, "-") : NULL;
}

host_identity host_identify(pool *memory)
{
    struct utsname system = {0};
    uname(&system);
    text_lower(system.sysname);
    const char *cpuinfo = file_text(memory, "/proc/cpuinfo");
    return (host_identity){pool_copy(memory, system.machine), pool_copy(memory, system.sysname),
                           cpuinfo ? cpuinfo_model(memory, cpuinfo) : NULL,
                           cpuinfo ? cpuinfo_id(memory, cpuinfo) : NULL};
}

const char *host_timestamp(pool *memory)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct tm parts;
    char seconds[32];
    strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
    return pool_format(memory, "%s.%03ldZ", seconds, now.tv_nsec / 1000000);
}

static double seconds_at(const char *timestamp)
{
    struct tm parts = {0};
    return timestamp && strptime(timestamp, "%Y-%m-%dT%H:%M:%S", &parts) ? (double)timegm(&parts)
                                                                         : NAN;
}

double host_days_between(const char *earlier, const char *later)
{
    return (seconds_at(later) - seconds_at(earlier)) / 86400;
}
