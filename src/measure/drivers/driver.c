#include "measure/drivers/driver.h"

#include "os/deadline.h"

#include <math.h>

void driver_keep_sample(const bench_program *self, program_case *which, double time_us)
{
    series_add(self->memory, case_times(&which->result), which->processes, which->pair, time_us);
}

void driver_keep_first(program_case *which, double time_us)
{
    which->result.how.first_us = fmin(which->result.how.first_us, time_us);
}

void driver_keep_ending(program_case *which, const case_result *said)
{
    case_result *kept = &which->result;
    if (said->ending == CASE_FAILED && deadline_has_passed())
        return;
    if (!which->has_ended_once || said->ending > kept->ending) {
        kept->ending = said->ending;
        kept->reason = said->reason;
        kept->output = said->output;
        kept->label = said->label;
        kept->work = said->work;
        kept->how.stream_blocked = said->how.stream_blocked;
        kept->how.uses_cuda_events = said->how.uses_cuda_events;
    }
    if (said->how.untimed_work)
        kept->how.untimed_work = said->how.untimed_work;
    which->has_ended_once = true;
}

void driver_keep_counters(const bench_program *self, program_case *which, const case_result *said)
{
    pool *memory = self->memory;
    for (size_t i = 1; i < said->series.count && said->ending == CASE_MEASURED; i++) {
        const series *given = &said->series.at[i];
        if (!which->counters)
            which->counters = pool_alloc(memory, 1, sizeof *which->counters);
        series_add_counted(memory, case_counter(memory, which->counters, given->of->name),
                           given->problem ? NAN : given->values.at[given->values.count - 1]);
    }
}
