#include "cli/commands.h"

#include "cli/environment.h"
#include "cli/gpu_slots.h"
#include "gpu/platform/gpu.h"
#include "os/cpu.h"
#include "os/host.h"
#include "report/escape.h"
#include "results/document.h"
#include "util/text.h"

#include <math.h>

#define GIB 0x1p30

typedef struct {
    host_identity host;
    cpu_allowance usable;
    strings features, notes;
    gpus found;
    const gpu *chosen; /* null for the CPU */
} machine;

static void print_json(pool *memory, const machine *self, bool absent)
{
    cJSON *document = document_new(memory), *cpu = json_put_object(document, "cpu"),
          *list = json_put_array(document, "gpus");
    json_put_text(cpu, "arch", self->host.arch);
    json_put_text(cpu, "os", self->host.os);
    json_put_text(cpu, "model", self->host.model);
    json_put(cpu, "features", json_new_strings(self->features));
    json_put_number(cpu, "cores", self->usable.cores);
    json_put_number(cpu, "memory_bytes", self->usable.memory_bytes);
    EACH (device, self->found) {
        cJSON *row = json_put_object(list, NULL);
        json_put_text(row, "kind", device->kind);
        json_put_number(row, "index", device->index);
        json_put_text(row, "name", device->name);
        json_put_text(row, "uuid", device->uuid);
        json_put_text(row, "driver", device->driver);
        json_put_text(row, "compute_capability", device->capability);
        json_put_number(row, "memory_bytes", device->memory_bytes);
        json_put_bool(row, "unified_memory", device->unified_memory);
        json_put_bool(row, "software", device->software);
        json_put_bool(row, "selected", device == self->chosen);
    }
    json_put_text(document, "device", self->chosen ? self->chosen->kind : absent ? NULL : "cpu");
    json_put(document, "notes", json_new_strings(self->notes));
    fputs(json_print(memory, document), stdout);
}

static const char *gpu_text(pool *memory, const gpu *device)
{
    const char *size = isnan(device->memory_bytes)
                           ? ""
                           : pool_format(memory, ", %.1f GiB%s", device->memory_bytes / GIB,
                                         device->unified_memory ? " unified" : "");
    return escape_plain(memory, pool_format(memory, "%s %d: %s%s", device->kind, device->index,
                                            device->name, size));
}

static void print_text(pool *memory, const machine *self, bool summary, bool absent)
{
    const char *model = escape_plain(memory, self->host.model ? self->host.model : "unknown CPU");
    const char *chosen = self->chosen ? gpu_text(memory, self->chosen) : absent ? "none" : "cpu";
    if (summary) {
        printf("%s %s, %s, %g core%s, %.1f GiB; device: %s\n", self->host.os, self->host.arch,
               model, self->usable.cores, plural((size_t)self->usable.cores),
               self->usable.memory_bytes / GIB, chosen);
        return;
    }
    printf("system    %s %s\nCPU       %s\nfeatures  %s\ncores     %g usable\nmemory    %.1f GiB "
           "usable\n",
           self->host.os, self->host.arch, model, text_join(memory, self->features, " "),
           self->usable.cores, self->usable.memory_bytes / GIB);
    EACH (device, self->found)
        printf("%-9s %s, driver %s\n", device->software ? "software" : "GPU",
               gpu_text(memory, device),
               escape_plain(memory, device->driver ? device->driver : "unknown"));
    EACH (note, self->notes)
        printf("note      %s\n", escape_lines(memory, *note, escape_plain, "\n  | "));
    printf("device    %s\n", chosen);
}

int command_probe(pool *memory, const options *given, fault *error)
{
    enum { AUTO, CPU };
    static const char *const kinds[] = {"auto", "cpu", "cuda", "metal", "vulkan", NULL};
    setting kind;
    bool required = false;
    if (!options_value(
            memory,
            &(key){.name = "--device", .kind = KEY_CHOICE, .fallback = "auto", .choices = kinds},
            given->device, &kind, error) ||
        !environment_requires_gpu(memory, &required, error))
        return EXIT_TROUBLE;
    machine self = {.host = host_identify(memory),
                    .usable = cpu_usable(memory),
                    .features = cpu_features(memory)};
    if (kind.whole != CPU)
        self.found = gpu_survey(memory, kind.whole == AUTO ? NULL : kinds[kind.whole], &self.notes);
    EACH (device, self.found)
        if (!self.chosen && !device->software)
            self.chosen = device;
    bool absent = kind.whole > CPU && !self.chosen;
    if (absent && self.found.count)
        PUSH(memory, self.notes,
             pool_format(memory, "%s: only a software device, which is no GPU", kinds[kind.whole]));
    size_t usable = 0;
    EACH (device, self.found)
        usable += text_is(device->kind, "cuda");
    if (given->resources && !gpu_slots_write(memory, usable, given->resources, error))
        return EXIT_TROUBLE;
    if (given->json)
        print_json(memory, &self, absent);
    else
        print_text(memory, &self, given->summary, absent);
    return !absent ? EXIT_PASSED : required ? EXIT_FAILED : EXIT_SKIPPED;
}
