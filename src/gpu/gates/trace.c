/* A kernel belongs to the ranges that contain its launch, on the launching thread. The two are
 * joined by args.correlation; "External id" is unreliable. backward() waits while autograd's own
 * threads launch, so their kernels also belong to the ranges that are open on the other threads. */
#include "gpu/gates/layers.h"

#include "gpu/ptx/occupancy.h"
#include "util/globs.h"
#include "util/json.h"
#include "util/names.h"
#include "util/text.h"
#include "util/utf8.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MODULE_PREFIX "nn.Module: "
enum { MOST_AUTOGRAD_THREADS = 256 }; /* it has one for each device */

typedef struct {
    const char *thread; /* interned, so compared by address */
    double time;
} moment;

typedef struct {
    double correlation, device;
    const char *name;
    kernel_demand demand;
} traced_kernel;

typedef struct {
    moment when;
    double correlation;
} launch;

typedef struct {
    moment start;
    double duration;
    layer *of;
} range;

typedef struct {
    pool *memory;
    glob_set globs;
    names *interned, *by_name;
    LIST(layer *) in_order;
    LIST(traced_kernel) kernels;
    LIST(launch) launches;
    LIST(range) ranges;
    strings autograd; /* threads */
} trace;

const char *layers_range_name(const char *name)
{
    return text_starts(name, MODULE_PREFIX) ? name + strlen(MODULE_PREFIX) : name;
}

static const char *intern(trace *self, const char *text)
{
    const char *known = names_get(self->interned, text);
    if (!known) {
        known = pool_copy(self->memory, text);
        names_add(self->interned, known, known);
    }
    return known;
}

static moment moment_of(trace *self, const cJSON *event)
{
    /* Ids are numbers, or strings in some versions. */
    const char *process = json_text(event, "pid"), *thread = json_text(event, "tid");
    char id[128];
    snprintf(id, sizeof id, "%.0f/%.0f",
             process ? strtod(process, NULL) : json_number(event, "pid"),
             thread ? strtod(thread, NULL) : json_number(event, "tid"));
    return (moment){intern(self, id), json_number(event, "ts")};
}

static layer *layer_named(trace *self, const char *name)
{
    layer *found = names_get(self->by_name, name);
    if (!found) {
        found = pool_alloc(self->memory, 1, sizeof *found);
        names_add(self->by_name, found->name = pool_copy(self->memory, name), found);
        PUSH(self->memory, self->in_order, found);
    }
    return found;
}

/* False once there are too many layers. */
static bool take_event(trace *self, const cJSON *event)
{
    const char *category = json_text(event, "cat"), *name = json_text(event, "name");
    const cJSON *args = json_get(event, "args");
    double correlation = json_number(args, "correlation");
    const char *label = text_is(name, "thread_name") ? json_text(args, "name") : NULL;
    if ((name && text_starts(name, "autograd::engine::evaluate_function")) ||
        (label && strstr(label, "pt_autograd"))) {
        const char *thread = moment_of(self, event).thread;
        if (!strings_have(self->autograd, thread) && self->autograd.count < MOST_AUTOGRAD_THREADS)
            PUSH(self->memory, self->autograd, thread);
    }
    if (!category || !name || isnan(json_number(event, "ts")))
        return true;
    if (strcasecmp(category, "kernel") == 0 && !isnan(correlation)) {
        double threads = json_first(json_get(args, "block")) ? 1 : NAN;
        JSON_EACH (side, json_get(args, "block"))
            threads *= side->valuedouble;
        PUSH(self->memory, self->kernels,
             (traced_kernel){correlation,
                             json_number(args, "device"),
                             intern(self, name),
                             {threads, json_number(args, "registers per thread"),
                              json_number(args, "shared memory"), NAN}});
    } else if (strings_have(STRINGS("cuda_runtime", "cuda_driver", "Runtime"), category) &&
               !isnan(correlation)) {
        PUSH(self->memory, self->launches, (launch){moment_of(self, event), correlation});
    } else if ((text_is(category, "user_annotation") ||
                (text_is(category, "python_function") && text_starts(name, MODULE_PREFIX))) &&
               glob_set_matches(&self->globs, layers_range_name(name))) {
        PUSH(self->memory, self->ranges,
             (range){moment_of(self, event), json_number(event, "dur"),
                     layer_named(self, layers_range_name(name))});
    }
    return self->in_order.count <= EXPANSION_LIMIT;
}

/* Each of these structs starts with what it is sorted by. */
static int by_moment(const void *left, const void *right)
{
    const moment *a = left, *b = right;
    return a->thread != b->thread ? strcmp(a->thread, b->thread)
                                  : (a->time > b->time) - (a->time < b->time);
}

static int by_correlation(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The index of the first element that is not before `key`. */
static size_t lower_bound(const void *key, const void *sorted, size_t count, size_t size,
                          int (*order)(const void *, const void *))
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (order((const char *)sorted + middle * size, key) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The trace's own figure is 0 above 48 KiB of shared memory, so it is worked out again. */
static double occupancy_of(const traced_kernel *kernel, const cJSON *devices)
{
    JSON_EACH (device, devices) {
        double capability =
            10 * json_number(device, "computeMajor") + json_number(device, "computeMinor");
        if (json_number(device, "id") == kernel->device && capability > 0 && capability < 1e4)
            return occupancy_share((int)capability, kernel->demand);
    }
    return NAN;
}

static void add_kernel(pool *memory, layer *into, layer_kernel kernel)
{
    EACH (known, into->kernels) {
        if (known->name == kernel.name) {
            known->occupancy = fmin(known->occupancy, kernel.occupancy);
            return;
        }
    }
    PUSH(memory, into->kernels, kernel);
}

/* One launch may start many kernels, as a graph's does. */
static size_t credit(const trace *self, const range *call, const char *thread, const cJSON *devices,
                     const char *path)
{
    layer *into = call->of;
    size_t count = 0, first = lower_bound(&(moment){thread, call->start.time}, self->launches.at,
                                          self->launches.count, sizeof(launch), by_moment);
    for (size_t i = first; i < self->launches.count; i++) {
        const launch *started = &self->launches.at[i];
        if (started->when.thread != thread ||
            !(started->when.time <= call->start.time + call->duration))
            break;
        size_t k = lower_bound(&started->correlation, self->kernels.at, self->kernels.count,
                               sizeof(traced_kernel), by_correlation);
        for (; k < self->kernels.count && self->kernels.at[k].correlation == started->correlation;
             k++, count++)
            add_kernel(self->memory, into,
                       (layer_kernel){self->kernels.at[k].name,
                                      occupancy_of(&self->kernels.at[k], devices),
                                      {path, 0, 0}});
    }
    return count;
}

static void attribute(const trace *self, const range *call, const cJSON *devices, const char *path)
{
    layer *into = call->of;
    const char *own = call->start.thread;
    size_t count = credit(self, call, own, devices, path);
    EACH (thread, self->autograd)
        if (*thread != own && strncmp(*thread, own, strcspn(own, "/") + 1) == 0)
            count += credit(self, call, *thread, devices, path);
    into->calls++;
    into->empty_calls += !count;
    /* The profiler may have caught only part of a call, so the fullest one counts. */
    if (count > into->count)
        into->count = count;
}

/* Unpacking to the limit can take over a second. A gzip file ends with its unpacked size, but a cut
 * one ends with anything, so the ratio of the part that has been read has to agree. */
static bool is_heading_past_limit(gzFile in, int file, size_t unpacked)
{
    struct stat info;
    uint32_t trailer = 0;
    if (fstat(file, &info) != 0 || pread(file, &trailer, sizeof trailer, info.st_size - 4) < 0)
        return false;
    double projected = (double)unpacked * (double)info.st_size / (double)gzoffset(in);
    return (gzdirect(in) ? (size_t)info.st_size : le32toh(trailer)) > JSON_LIMIT &&
           2 * projected > (double)JSON_LIMIT;
}

/* zlib reads a plain file as it is. */
static bool inflate_file(pool *memory, const char *path, buffer *text, fault *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL_IN(error, path, "cannot read: %s", strerror(errno));
    gzFile in = allocated(gzdopen(file, "rb"));
    bool too_big = false;
    char *bytes = NULL;
    size_t size = 0;
    for (int got = 1; got > 0 && !too_big;) {
        size_t step = size < 4 * MIB ? size + 16384 : 4 * MIB;
        bytes = allocated(realloc(bytes, size + step + 1));
        got = gzread(in, bytes + size, (unsigned)step);
        size += got > 0 ? (size_t)got : 0;
        too_big = size > JSON_LIMIT || (size > 8 * MIB && is_heading_past_limit(in, file, size));
    }
    bytes[size] = '\0';
    pool_adopt(memory, free, bytes);
    int code = Z_OK;
    gzerror(in, &code);
    gzclose(in);
    *text = (buffer){bytes, size};
    if (too_big)
        return FAIL_LIMIT(error, ((place){path, 0, 0}),
                          "holds more JSON than the limit of %zu MiB; profile fewer steps",
                          JSON_LIMIT / MIB);
    return code == Z_OK || FAIL_IN(error, path,
                                   code == Z_BUF_ERROR ? "is cut short: the gzip stream has no end"
                                   : code == Z_ERRNO   ? "cannot be read"
                                                       : "is a damaged gzip file");
}

typedef struct {
    const char *at, *end;
    bool dismissed; /* the later events are not wanted */
} cursor;

static bool take(cursor *self, char mark)
{
    self->at += strspn(self->at, " \t\r\n");
    bool present = *self->at == mark;
    self->at += present;
    return present;
}

static cJSON *take_value(cursor *self)
{
    return cJSON_ParseWithLengthOpts(self->at, (size_t)(self->end - self->at) + 1, &self->at,
                                     false);
}

/* From past the opening bracket. */
static bool take_events(cursor *self, trace *into)
{
    if (take(self, ']'))
        return true;
    do {
        cJSON *event = take_value(self);
        if (!event)
            return false;
        self->dismissed = !take_event(into, event);
        cJSON_Delete(event);
    } while (!self->dismissed && take(self, ','));
    return !self->dismissed && take(self, ']');
}

static bool take_members(pool *memory, cursor *self, trace *into, const cJSON **devices)
{
    do {
        cJSON *name = take_value(self), *value = NULL;
        if (!name || !cJSON_IsString(json_own(memory, name)) || !take(self, ':'))
            return false;
        if (text_is(name->valuestring, "traceEvents") && take(self, '[')) {
            if (!take_events(self, into))
                return false;
        } else if (!(value = take_value(self))) {
            return false;
        } else if (text_is(name->valuestring, "deviceProperties")) {
            *devices = json_own(memory, value);
        } else {
            cJSON_Delete(value);
        }
    } while (take(self, ','));
    return take(self, '}');
}

/* Takes the events one at a time, so that no tree of the whole is built. `*devices` receives the
 * trace's deviceProperties, or null. */
static bool read_events(pool *memory, const char *path, trace *into, const cJSON **devices,
                        fault *error)
{
    pool *scratch = pool_new();
    buffer text;
    bool valid = inflate_file(scratch, path, &text, error);
    *devices = NULL;
    if (valid) {
        cursor self = {text.bytes + utf8_mark(text.bytes), text.bytes + text.size, false};
        valid = take(&self, '[') ? take_events(&self, into)
                                 : take(&self, '{') && take_members(memory, &self, into, devices);
        valid = self.dismissed || (valid && self.at + strspn(self.at, " \t\r\n") == self.end);
        if (!valid)
            json_explain(path, text, self.at, error);
    }
    pool_free(scratch);
    return valid;
}

bool layers_of_trace(pool *memory, const char *path, strings globs, layers *found, fault *error)
{
    trace self = {.memory = memory,
                  .globs = glob_set_of(memory, globs),
                  .interned = names_new(memory),
                  .by_name = names_new(memory)};
    const cJSON *devices = NULL;
    if (!read_events(memory, path, &self, &devices, error) ||
        !layers_within_limit(self.in_order.count, (place){path, 0, 0}, error))
        return false;
    if (!self.kernels.count || !self.launches.count)
        return FAIL_IN(error, path,
                       "holds no kernel launches; profile with the CPU and CUDA activities");
    qsort(self.launches.at, self.launches.count, sizeof(launch), by_moment);
    qsort(self.kernels.at, self.kernels.count, sizeof(traced_kernel), by_correlation);
    EACH (call, self.ranges)
        attribute(&self, call, devices, path);
    EACH (made, self.in_order)
        PUSH(memory, *found, **made);
    return true;
}
