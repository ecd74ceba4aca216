#include "gpu/gates/gate.h"

#include "gpu/gates/stream.h"
#include "gpu/platform/cuda_hold.h"
#include "gpu/platform/smi.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

/* Large enough that other programs' small changes stay inside the tolerance. */
#define HELD_BYTES (1024 * MIB)
/* Another program may allocate between two readings, but hardly every time. */
enum { ATTEMPTS = 3 };
enum { MEMORY, TEMPERATURE, ACTUAL, FIELDS };

typedef struct {
    json_field fields[FIELDS];
    double values[FIELDS]; /* of the last line */
    size_t valid_lines;
    bool any_actual; /* a line so far has had actual_mem */
    bool may_ask_smi, judges;
    bool has_device;
    nvml_device device;
} readings;

static bool within(double value, double actual, double tolerance)
{
    return fabs(value - actual) <= tolerance * actual * (1 + 1e-12);
}

static void judge_temperature(gate_run *run, place at, double degrees)
{
    const setting *bounds = &run->self->settings.temperature;
    if (isnan(degrees))
        gate_error(run, at, "gpu_temp is missing or is no number");
    else if (degrees < bounds->number || degrees > bounds->high)
        gate_error(run, at,
                   "the temperature is %g \xC2\xB0"
                   "C, outside [%g, %g]; check the cooling, or the sensor and its unit",
                   degrees, bounds->number, bounds->high);
}

static void judge_memory(gate_run *run, place at, double reported, double actual,
                         const char *source)
{
    double tolerance = run->self->settings.tolerance.number;
    if (isnan(reported))
        gate_error(run, at, "gpu_mem is missing or is no number");
    else if (!(actual > 0))
        gate_error(run, at, "%s must be a number above 0 to check gpu_mem against", source);
    else if (!within(reported, actual, tolerance))
        gate_error(run, at,
                   "gpu_mem is %g MiB and %s is %g MiB: %.3g%% off, over the tolerance of %g%%; "
                   "check how the memory is read, and its unit",
                   reported, source, actual, 100 * fabs(reported - actual) / actual,
                   100 * tolerance);
}

static bool ask_smi(gate_run *run, readings *seen, double *actual)
{
    const gate_settings *given = &run->self->settings;
    if (!seen->has_device && !nvml_find(run->memory, given->gpu.text, &seen->device, run->error)) {
        gate_lacks(run, "the lines have no actual_mem, and there is no GPU to ask: %s",
                   run->error->text);
        return false;
    }
    seen->has_device = true;
    if (smi_used_mib(run->memory, &seen->device, given->timeout.number, actual, run->error))
        return true;
    gate_error(run, run->self->at, "%s", run->error->text);
    return false;
}

/* nvidia-smi is asked as each line arrives, while the command still holds its memory. */
static void take_line(gate_run *run, place at, void *context)
{
    readings *seen = context;
    for (int i = 0; i < FIELDS; i++)
        seen->values[i] = json_field_number(&seen->fields[i]);
    seen->valid_lines++;
    if (!seen->judges)
        return;
    seen->any_actual |= seen->fields[ACTUAL].found != FIELD_ABSENT;
    double actual = seen->values[ACTUAL];
    if (seen->any_actual || !run->self->settings.command.given)
        judge_memory(run, at, seen->values[MEMORY], actual, "actual_mem");
    else if (seen->may_ask_smi && (seen->may_ask_smi = ask_smi(run, seen, &actual)))
        judge_memory(run, at, seen->values[MEMORY], actual, "nvidia-smi's figure");
    /* A monitor with no GPU has no temperature either, and that is the same skip. */
    if (run->result.status != GATE_SKIP || !isnan(seen->values[TEMPERATURE]))
        judge_temperature(run, at, seen->values[TEMPERATURE]);
}

static bool read_lines(gate_run *run, strings command, readings *seen)
{
    stream_request request = {command, seen->fields, FIELDS, take_line, seen};
    stream_summary summary;
    if (!stream_read(run, &request, &summary))
        return false;
    if (summary.whole && !summary.lines)
        gate_error(run, (place){summary.name, 0, 0},
                   "the stream is empty, so there is nothing to check");
    return true;
}

static double monitor_once(gate_run *run, readings *seen)
{
    seen->values[MEMORY] = seen->values[TEMPERATURE] = NAN;
    if (!read_lines(run,
                    STRINGS("myelin", "monitor", "--samples", "1", "--interval", "10ms", "--gpu",
                            seen->device.uuid),
                    seen))
        gate_error(run, run->self->at, "%s", run->error->text);
    return seen->values[MEMORY];
}

/* The monitor and nvidia-smi both read NVML, so only the allocation shows that NVML is right. */
static void check_held(gate_run *run, readings *seen, cuda_hold *hold)
{
    place at = run->self->at;
    size_t bytes = hold->free_bytes / 4 < HELD_BYTES ? hold->free_bytes / 4 / (2 * MIB) * (2 * MIB)
                                                     : HELD_BYTES;
    double held = (double)bytes / MIB, tolerance = run->self->settings.tolerance.number,
           before = NAN, after = NAN, actual = NAN;
    if (!bytes) {
        gate_error(run, at, "the GPU has no memory free for the check");
        return;
    }
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        cuda_hold_bytes(hold, 0, run->error);
        before = monitor_once(run, seen);
        if (!cuda_hold_bytes(hold, bytes, run->error)) {
            gate_error(run, at, "%s", run->error->text);
            return;
        }
        after = monitor_once(run, seen);
        if (!ask_smi(run, seen, &actual) || diagnostics_errors(run->result.found))
            return;
        if (isnan(after) ||
            (within(after, actual, tolerance) && within(after - before, held, tolerance)))
            break;
    }
    judge_memory(run, at, after, actual, "nvidia-smi's figure");
    if (!isnan(after) && !within(after - before, held, tolerance))
        gate_error(run, at,
                   "gpu_mem rose by %g MiB when %g MiB were allocated, over the tolerance of %g%%; "
                   "the driver's accounting is off, or another program keeps allocating",
                   after - before, held, 100 * tolerance);
    judge_temperature(run, at, seen->values[TEMPERATURE]);
    cJSON *details = run->result.details;
    json_put_number(details, "held_mib", held);
    json_put_number(details, "rise_mib", after - before);
    json_put_number(details, "reported_mib", after);
    json_put_number(details, "actual_mib", actual);
    json_put_number(details, "temperature", seen->values[TEMPERATURE]);
    run->result.summary =
        pool_format(run->memory,
                    "%g MiB against nvidia-smi's %g, up %g for %g allocated, at %g \xC2\xB0"
                    "C",
                    after, actual, after - before, held, seen->values[TEMPERATURE]);
}

/* Null for a sound one. */
static const char *fault_of(pool *memory, const nvml_device *device)
{
    const char *broken = nvml_read(memory, device).fault;
    double errors = nvml_memory_errors(device);
    return broken || !(errors > 0)
               ? broken
               : pool_format(memory,
                             "the GPU's memory has had %.0f uncorrectable ECC error%s since the "
                             "driver was loaded; reset it, and replace it if they come again",
                             errors, errors == 1 ? "" : "s");
}

static void check_device(gate_run *run, readings *seen)
{
    const setting *choice = &run->self->settings.gpu;
    gpus visible = {0};
    if (!cuda_list(run->memory, &visible, run->error)) {
        gate_lacks(run, "there is no usable GPU: %s", run->error->text);
        return;
    }
    const gpu *device = gpu_choose(visible, choice->text);
    cuda_hold hold;
    pool *turn = pool_new();
    if (!device || !device->uuid) {
        gate_error(run, choice->given ? choice->at : run->self->at,
                   "CUDA sees %zu GPU%s, and '%s' is not among them", visible.count,
                   plural(visible.count), choice->given ? choice->text : "0");
    } else if (!nvml_find(run->memory, device->uuid, &seen->device, run->error) ||
               !cuda_hold_open(turn, &hold, device, run->error)) {
        gate_error(run, run->self->at, "%s: %s", device->name, run->error->text);
    } else {
        seen->has_device = true;
        json_put_text(run->result.details, "gpu_uuid", device->uuid);
        const char *broken = fault_of(run->memory, &seen->device);
        json_put_number(run->result.details, "uncorrectable_errors",
                        nvml_memory_errors(&seen->device));
        if (broken)
            gate_error(run, run->self->at, "%s: NVML says that %s", device->name, broken);
        else
            check_held(run, seen, &hold);
        cuda_hold_close(&hold);
    }
    pool_free(turn);
}

/* A machine with no driver is no GPU runner, but one whose driver sees nothing has lost its cards.
 * CUDA may go on listing a card that has fallen off the bus, so NVML is asked about each. */
static void count_devices(gate_run *run)
{
    const setting *wanted = &run->self->settings.gpus;
    gpus visible = {0};
    bool listed = cuda_list(run->memory, &visible, run->error);
    if (!listed && !cuda_is_installed()) {
        gate_lacks(run, "there is no usable GPU: %s", run->error->text);
        return;
    }
    strings seen = {0};
    size_t sound = 0;
    EACH (each, visible) {
        nvml_device device;
        fault why;
        const char *uuid = each->uuid ? each->uuid : "with no UUID",
                   *broken = nvml_find(run->memory, uuid, &device, &why)
                                 ? fault_of(run->memory, &device)
                                 : why.text;
        sound += !broken;
        PUSH(run->memory, seen, broken ? pool_format(run->memory, "%s (%s)", uuid, broken) : uuid);
    }
    json_put(run->result.details, "gpus", json_new_uint(sound));
    const char *shown = getenv("CUDA_VISIBLE_DEVICES");
    if (sound != wanted->whole)
        diagnostics_add(run->memory, &run->result.found, sound < wanted->whole, wanted->at,
                        "%zu working GPU%s visible, and the contract expects %llu: %s%s", sound,
                        sound == 1 ? " is" : "s are", (unsigned long long)wanted->whole,
                        listed ? text_join(run->memory, seen, ", ") : run->error->text,
                        shown ? pool_format(run->memory, "; CUDA_VISIBLE_DEVICES is '%s'", shown)
                              : "");
}

bool check_memory_temperature(gate_run *run)
{
    readings seen = {.fields = {{.path = "gpu_mem"}, {.path = "gpu_temp"}, {.path = "actual_mem"}},
                     .may_ask_smi = true,
                     .judges = gate_reads_lines(run->self)};
    if (run->self->settings.gpus.given)
        count_devices(run);
    if (diagnostics_errors(run->result.found))
        return true;
    if (!seen.judges) {
        check_device(run, &seen);
        return true;
    }
    if (!read_lines(run, run->self->settings.command.list, &seen))
        return false;
    if (run->result.status != GATE_SKIP)
        run->result.summary =
            pool_format(run->memory, "%zu reading%s", seen.valid_lines, plural(seen.valid_lines));
    return true;
}
