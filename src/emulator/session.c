#include "emulator/session.h"

#include "emulator/answers.h"
#include "gpu/ptx/toolkit.h"
#include "harness/common/clock.h"
#include "os/preload.h"
#include "util/text.h"

#include <stdlib.h>
#include <sys/socket.h>

#define LARGEST_MESSAGE (UINT64_C(2) << 30)

typedef struct {
    child process;
    double deadline_us;
    bool is_late;
} connection;

static bool receive(connection *self, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            child_read(&self->process, (char *)bytes + done, size - done, self->deadline_us);
        if ((self->is_late = got == CHILD_LATE || myelin_now_us() > self->deadline_us) || got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static void reply(const connection *self, const void *bytes, size_t size)
{
    /* If the program has gone, the next read says so. */
    if (size)
        send(self->process.data, bytes, size, MSG_NOSIGNAL);
}

static bool serve(connection *self, answerer *device_side, fault *error)
{
    bool is_sound = true;
    for (wire_message message;
         is_sound && !device_side->result->failure && receive(self, &message, sizeof message);) {
        if (message.size > LARGEST_MESSAGE)
            return FAIL(error, "the program sent the emulator a message of over 2 GiB");
        pool *scratch = pool_new();
        buffer bytes = {pool_alloc(scratch, message.size + 1, 1), message.size};
        if (receive(self, bytes.bytes, bytes.size) &&
            (is_sound = answer(device_side, scratch, &message, &bytes, error)) &&
            !device_side->result->failure) {
            message.size = bytes.size;
            reply(self, &message, sizeof message);
            reply(self, bytes.bytes, bytes.size);
        }
        pool_free(scratch);
    }
    return is_sound;
}

static bool run_with(const session_request *request, pool *held, session_result *result,
                     fault *error)
{
    pool *memory = request->bench->memory;
    child_plan plan = request->program;
    plan.reads = READ_SOCKET;
    plan.socket_variable = SOCKET_VARIABLE;
    uint8_t *span = preload_share(held, MEMORY_SPAN, MEMORY_VARIABLE, &plan, error);
    if (!span || !preload_add(held, PRELOAD_CUDA, &plan, error) ||
        !toolkit_offer_nvml(held, workbench_path(request->bench, ".stubs"), &plan, error))
        return false;
    /* AddressSanitizer otherwise refuses to start behind another library. */
    const char *options = getenv("ASAN_OPTIONS");
    PUSH(held, plan.environment,
         pool_format(held, "ASAN_OPTIONS=verify_asan_link_order=0:%s", options ? options : ""));
    answerer device_side = answerer_new(request, held, span, result);
    connection program = {.deadline_us = myelin_now_us() + request->timeout_us};
    if (!child_start(&program.process, &plan, error))
        return false;
    bool is_sound = serve(&program, &device_side, error),
         is_in_time =
             child_finish(&program.process, is_sound && !result->failure ? program.deadline_us : 0);
    result->is_unsure = device_side.gpu.host_is_unsure;
    if (((wire_notice *)span)->was_refused)
        answerer_skip(&device_side, "CUDA in a second process",
                      "the emulator serves one process at a time", 0);
    if (!result->failure && (program.is_late || !is_in_time || program.process.status)) {
        result->failure = program.is_late || !is_in_time
                              ? pool_format(memory, "had not ended after %g s (run.timeout)",
                                            request->timeout_us / 1e6)
                              : child_ending(memory, program.process.status);
        result->last_words = child_tail(memory, &program.process);
    }
    return is_sound;
}

bool session_run(const session_request *request, session_result *result, fault *error)
{
    pool *held = pool_new();
    *result = (session_result){0};
    bool is_sound = run_with(request, held, result, error);
    pool_free(held);
    return is_sound;
}
