/* The connection to the runner, and errors. */
#include "emulator/runtime/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int depth, last_error;
static char *span;
static int runner = -1;
static pid_t owner;

void lock(void)
{
    if (!depth++)
        pthread_mutex_lock(&mutex);
}

void unlock(void)
{
    if (!--depth)
        pthread_mutex_unlock(&mutex);
}

int remember(int status)
{
    last_error = status ? status : last_error;
    return status;
}

static bool transfer(void *bytes, size_t size, bool is_out)
{
    for (size_t done = 0; done < size;) {
        ssize_t moved = is_out ? send(runner, (char *)bytes + done, size - done, MSG_NOSIGNAL)
                               : recv(runner, (char *)bytes + done, size - done, 0);
        if (moved == 0 || (moved < 0 && errno != EINTR))
            return false;
        done += moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

static bool exchange(wire_message *message, const void *bytes, void **answer)
{
    if (!transfer(message, sizeof *message, true) ||
        !transfer((void *)bytes, message->size, true) || !transfer(message, sizeof *message, false))
        return false;
    void *taken = malloc(message->size + 1);
    bool is_whole = taken && transfer(taken, message->size, false);
    if (is_whole && answer)
        *answer = taken;
    else
        free(taken);
    return is_whole;
}

/* The lock lasts as long as the process, since the runner serves one at a time. */
static void connect_once(void)
{
    const char *number = getenv(SOCKET_VARIABLE), *path = getenv(MEMORY_VARIABLE);
    int file = number && path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): addresses are then the same in every run. */
    void *wanted = (void *)(UINT64_C(0x2f) << 40);
    char *mapped =
        mmap(wanted, MEMORY_SPAN, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0);
    owner = getpid();
    if (mapped == MAP_FAILED || !number)
        return;
    span = mapped;
    runner = flock(file, LOCK_EX | LOCK_NB) == 0 ? (int)strtol(number, NULL, 10) : -1;
    exchange(&(wire_message){ASK_OPEN, {(uintptr_t)span}, 0}, NULL, NULL);
}

int ask(wire_message *message, const void *bytes, void **answer)
{
    lock();
    if (!owner)
        connect_once();
    bool is_answered = owner == getpid() && exchange(message, bytes, answer);
    unlock();
    if (!is_answered && span)
        ((wire_notice *)span)->was_refused = true;
    if (!is_answered)
        *message = (wire_message){.code = STATUS_UNAVAILABLE};
    return remember((int)message->code);
}

bool is_on_device(const void *pointer)
{
    return span && (uintptr_t)pointer - (uintptr_t)span < MEMORY_SPAN;
}

void *pointer_to(uint64_t address)
{
    return address ? span + (address - (uintptr_t)span) : NULL;
}

void tell_skipped(int kind, const char *name, uint64_t sizes)
{
    ask(&(wire_message){ASK_SKIP, {(uint64_t)kind, sizes}, strlen(name)}, name, NULL);
}

int lack_call(const char *name)
{
    tell_skipped(SKIP_LACKING, name, 0);
    return remember(STATUS_NOT_SUPPORTED);
}

VISIBLE int cudaPeekAtLastError(void)
{
    return last_error;
}

VISIBLE int cudaGetLastError(void)
{
    int status = last_error;
    last_error = 0;
    return status;
}

static const struct {
    int status;
    const char *name, *words;
} errors[] = {
    {STATUS_NOT_SUPPORTED, "cudaErrorNotSupported", "myelin does not emulate this call"},
    {0, "cudaSuccess", "no error"},
    {STATUS_INVALID_VALUE, "cudaErrorInvalidValue", "invalid argument"},
    {STATUS_NO_MEMORY, "cudaErrorMemoryAllocation", "out of memory"},
    {STATUS_INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration",
     "invalid configuration argument"},
    {STATUS_INVALID_SYMBOL, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {STATUS_UNAVAILABLE, "cudaErrorDevicesUnavailable",
     "another process has myelin's emulated device"},
    {STATUS_INVALID_FUNCTION, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {STATUS_INVALID_DEVICE, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {STATUS_OUT_OF_RESOURCES, "cudaErrorLaunchOutOfResources",
     "too many resources requested for launch"},
    {STATUS_TOO_LARGE_TO_COOPERATE, "cudaErrorCooperativeLaunchTooLarge",
     "too many blocks in cooperative launch"},
};

static size_t row_of(int status)
{
    size_t row = sizeof errors / sizeof *errors - 1;
    while (row && errors[row].status != status)
        row--;
    return row;
}

VISIBLE const char *cudaGetErrorName(int status)
{
    return errors[row_of(status)].name;
}

VISIBLE const char *cudaGetErrorString(int status)
{
    return errors[row_of(status)].words;
}
