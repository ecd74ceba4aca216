/* The runner, reading what a benchmark sends. */
#include "support.h"

#include "measure/drivers/channel.h"
#include "util/folders.h"

#include <stdlib.h>

static bool enter(channel *live, gpu_watch *watch)
{
    myelin_batch_time time;
    channel_enter(live, watch, "a", &(swept_case){.name = "a"},
                  &contract_defaults(live->memory)->top.run, CPU_NONE);
    channel_batch(live, 10, &time);
    channel_is_threaded(live);
    channel_pin(live, CPU_CURRENT);
    channel_batch(live, 10, &time);
    channel_leave(live, false);
    case_result result = live->result;
    REQUIRE(result.ending == CASE_MEASURED || result.reason);
    check_printing(live->memory, result.work.dimensions);
    check_printing(live->memory, result.work.parameters);
    return result.ending == CASE_MEASURED;
}

bool fuzz(pool *memory, buffer input)
{
    fault error;
    static channel live;
    /* No real device is looked at or locked. */
    setenv("MYELIN_LOCK_DIR", "locks", 1);
    REQUIRE(folder_make("locks", &error));
    live = (channel){.process = {.data = fuzz_socket(memory, input), .log = -1, .exit = -1},
                     .memory = memory,
                     .timeout_us = 60e6,
                     .activity = "at first"};
    gpu_watch watch = {.memory = memory};
    listing found;
    bool measured = channel_read_greeting(&live, &found) && enter(&live, &watch);
    child_finish(&live.process, 0);
    cJSON *head = json_own(memory, cJSON_CreateObject());
    gpu_watch_describe(&watch, head);
    check_printing(memory, head);
    folder_remove("locks");
    return measured;
}
