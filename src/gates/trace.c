/* A kernel belongs to the ranges that contain its launch, on the launching thread. The two are
 * joined by args.correlation; "External id" is unreliable. backward() waits while autograd's own
 * threads launch, so their kernels also belong to the ranges that are open on the other threads. */
#include "gates/layers.h"

#include "gates/trace_events.h"
#include "ptx/occupancy.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool take_event(const cJSON *event, void *context)
{
    trace *self = context;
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

bool layers_of_trace(pool *memory, const char *path, strings globs, layers *found, fault *error)
{
    trace self = {.memory = memory,
                  .globs = glob_set_of(memory, globs),
                  .interned = names_new(memory),
                  .by_name = names_new(memory)};
    const cJSON *devices = NULL;
    if (!trace_visit(memory, path, take_event, &self, &devices, error) ||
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
