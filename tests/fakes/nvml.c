#include "fake.h"

#include <time.h>

enum {
    NOT_SUPPORTED = 3,
    NOT_FOUND = 6,
    GPU_LOST = 15,
    RESET_REQUIRED = 16,
    VERSION_MISMATCH = 25
};

typedef struct {
    int board;
    bool instance;
} device;

static device devices[] = {{0, false}, {1, false}, {0, true}, {1, true}};

/* Since the first call. */
static double seconds(void)
{
    static double first;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double value = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    first = first > 0 ? first : value;
    return value - first;
}

/* A MIG instance has no sensors of its own. */
static unsigned sensor(const device *asked, unsigned *out, unsigned value)
{
    if (quirk_value("lost_board", -1) == asked->board)
        return GPU_LOST;
    if (quirk("needs_reset"))
        return RESET_REQUIRED;
    if (asked->instance || quirk("unsupported"))
        return NOT_SUPPORTED;
    *out = value;
    return 0;
}

unsigned nvmlInit_v2(void)
{
    if (quirk("stub"))
        puts("WARNING: this is the stub library");
    return quirk("stub") ? 9 : 0;
}

const char *nvmlErrorString(unsigned code)
{
    return code == 9 ? "Driver Not Loaded" : "Not Found";
}

unsigned nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "590.48.01");
    return 0;
}

unsigned nvmlDeviceGetHandleByIndex_v2(unsigned index, device **found)
{
    *found = &devices[index % GPUS];
    return index < GPUS ? 0 : 2;
}

unsigned nvmlDeviceGetHandleByUUID(const char *uuid, device **found)
{
    for (int i = 0; i < (quirk("mig") ? 2 * GPUS : GPUS); i++) {
        if (strcmp(uuid, uuid_text(devices[i].board, devices[i].instance)) == 0) {
            *found = &devices[i];
            return 0;
        }
    }
    return NOT_FOUND;
}

unsigned nvmlDeviceGetUUID(const device *asked, char *uuid, unsigned size)
{
    snprintf(uuid, size, "%s", uuid_text(asked->board, asked->instance));
    return 0;
}

unsigned nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const device *asked, device **parent)
{
    *parent = &devices[asked->board];
    return asked->instance ? 0 : 2;
}

unsigned nvmlDeviceGetGpuInstanceId(const device *asked, unsigned *id)
{
    *id = MIG_INSTANCE;
    return asked->instance ? 0 : NOT_SUPPORTED;
}

unsigned nvmlDeviceGetMemoryInfo_v2(const device *asked, unsigned long long *memory)
{
    if (*(unsigned *)memory != 0x02000028)
        return VERSION_MISMATCH;
    if (quirk("unsupported"))
        return NOT_SUPPORTED;
    memory[1] = (asked->instance ? MIG_MIB : TOTAL_MIB) * MIB;
    memory[2] = asked->instance ? 0 : RESERVED_MIB * MIB;
    memory[4] = used_bytes(asked->board);
    memory[3] = memory[1] - memory[2] - memory[4];
    return 0;
}

static unsigned degrees(const device *asked)
{
    return (unsigned)quirk_value("degrees", 40 + asked->board);
}

static unsigned clock_events(const device *asked, unsigned long long *bits)
{
    /* "hot_for=N" is a thermal slowdown that passes after N readings. */
    static int readings;
    unsigned value = 0, result = sensor(asked, &value,
                                        readings++ < quirk_value("hot_for", 0)
                                            ? 0x40
                                            : (unsigned)quirk_value("events", 1));
    *bits = value;
    return result;
}

#ifdef OLD_DRIVER
unsigned nvmlDeviceGetTemperature(const device *asked, unsigned kind, unsigned *out)
{
    return sensor(asked, out, degrees(asked));
}

unsigned nvmlDeviceGetCurrentClocksThrottleReasons(const device *asked, unsigned long long *bits)
{
    return clock_events(asked, bits);
}
#else
unsigned nvmlDeviceGetTemperatureV(const device *asked, unsigned *reading)
{
    return reading[0] == 0x0100000c ? sensor(asked, &reading[2], degrees(asked)) : VERSION_MISMATCH;
}

unsigned nvmlDeviceGetCurrentClocksEventReasons(const device *asked, unsigned long long *bits)
{
    return clock_events(asked, bits);
}
#endif

unsigned nvmlDeviceGetUtilizationRates(const device *asked, unsigned *rates)
{
    /* "scrub_for=N" is the load of ECC scrubbing, which passes after N seconds. */
    bool busy = tenants_of(asked->board).busy || seconds() < quirk_value("scrub_for", 0);
    return sensor(asked, rates, busy ? 100 : (unsigned)quirk_value("utilization", 0));
}

unsigned nvmlDeviceGetClockInfo(const device *asked, unsigned kind, unsigned *mhz)
{
    /* "slow_for=N" ends a low "mhz" after N seconds. */
    bool slow = seconds() < quirk_value("slow_for", 1e9);
    return sensor(asked, mhz, kind == 2 ? 2619 : slow ? (unsigned)quirk_value("mhz", 1980) : 1980);
}

unsigned nvmlDeviceGetPowerUsage(const device *asked, unsigned *milliwatts)
{
    return sensor(asked, milliwatts, 71500);
}

unsigned nvmlDeviceGetTotalEccErrors(const device *asked, unsigned kind, unsigned since,
                                     unsigned long long *count)
{
    (void)asked;
    *count = kind == 1 && since == 0 ? (unsigned long long)quirk_value("ecc_errors", 0) : 7;
    return quirk("unsupported") ? NOT_SUPPORTED : 0;
}

/* As from driver 590, which has dropped application clocks. */
unsigned nvmlDeviceGetApplicationsClock(const device *asked, unsigned kind, unsigned *mhz)
{
    return quirk("set_clocks") ? sensor(asked, mhz, kind == 2 ? 2619 : 1200) : NOT_SUPPORTED;
}

unsigned nvmlDeviceGetMaxClockInfo(const device *asked, unsigned kind, unsigned *mhz)
{
    return sensor(asked, mhz, (unsigned)quirk_value("top", 1980));
}

unsigned nvmlDeviceGetPowerManagementLimit(const device *asked, unsigned *milliwatts)
{
    return sensor(asked, milliwatts, (unsigned)quirk_value("watts", 700) * 1000);
}

unsigned nvmlDeviceGetPersistenceMode(const device *asked, unsigned *mode)
{
    return sensor(asked, mode, 1);
}

unsigned nvmlDeviceGetComputeRunningProcesses_v3(const device *asked, unsigned *count, void *list)
{
    *count = tenants_of(asked->board).processes;
    return *count ? 7 : 0;
}
