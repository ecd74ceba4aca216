#include "measure/drivers/trial.h"

#include "os/preload.h"
#include "os/process.h"
#include "util/descriptors.h"
#include "util/names.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

trial *trial_new(pool *memory)
{
    trial *self = pool_alloc(memory, 1, sizeof *self);
    int log = memory_file(memory);
    self->trace = (trace_plan){.log = process_path_of(memory, log), .is_trial = true};
    return self;
}

trial_findings trial_take(pool *memory, trial *self)
{
    trial_findings found = {0};
    file_uses all = {0};
    struct stat log;
    if (stat(self->trace.log, &log) == 0 && log.st_size) {
        self->has_worked = true;
        self->is_incomplete |=
            !trace_load(memory, self->trace.log, &all) || truncate(self->trace.log, 0) != 0;
    }
    EACH (use, all) {
        found.starts_others |= use->kind == USE_START;
        found.counts_cpus |= use->kind == USE_CPUS;
        if (use->kind == USE_TRAP)
            PUSH(memory, found.traps, use->path + 1);
        else if (use->kind != USE_START && use->kind != USE_CPUS && !trace_is_of_the_system(use))
            PUSH(memory, found.files, *use);
    }
    found.is_whole = self->has_worked && !self->is_incomplete;
    return found;
}

bool trial_is_solitary(trial_findings found)
{
    return found.is_whole && !found.starts_others && !found.counts_cpus;
}

static const char *written_and_used(pool *memory, file_uses writer, file_uses user)
{
    names *used = names_new(memory);
    EACH (use, user)
        if (use->kind != USE_APPEND)
            names_add(used, use->real, use);
    EACH (use, writer)
        if ((use->kind == USE_WRITE || use->kind == USE_UPDATE || use->kind == USE_APPEND) &&
            names_get(used, use->real))
            return use->real;
    return NULL;
}

const char *trial_clash(pool *memory, trial_findings one, trial_findings other)
{
    if (!one.is_whole || !other.is_whole)
        return "myelin can't trace which files they write";
    const char *file = written_and_used(memory, one.files, other.files);
    file = file ? file : written_and_used(memory, other.files, one.files);
    return file ? pool_format(memory, "one writes %s, which the other uses", file) : NULL;
}
