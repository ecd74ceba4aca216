/* The runner, reading what a benchmark sends. */
#include "support.h"

#include "measure/session.h"
#include "util/folders.h"

#include <stdlib.h>

static bool enter(session *live, gpu_watch *watch)
{
    myelin_batch_time time;
    session_enter(live, watch, "a", &(swept_case){.name = "a"},
                  &contract_defaults(live->memory)->top.run, CPU_NONE);
    session_batch(live, 10, &time);
    session_is_threaded(live);
    session_pin(live, CPU_CURRENT);
    session_batch(live, 10, &time);
    entry_result result = session_leave(live, false);
    REQUIRE(result.outcome == CASE_MEASURED || result.reason);
    check_printing(live->memory, result.facts);
    return result.outcome == CASE_MEASURED;
}

bool fuzz(pool *memory, buffer input)
{
    fault error;
    static session live;
    /* No real device is looked at or locked. */
    setenv("MYELIN_LOCK_DIR", "locks", 1);
    REQUIRE(folder_make("locks", &error));
    live = (session){.process = {.data = fuzz_socket(memory, input), .log = -1},
                     .memory = memory,
                     .timeout_us = 60e6,
                     .activity = "at first"};
    gpu_watch watch = {.memory = memory};
    listing found;
    bool measured = session_read_greeting(&live, &found) && enter(&live, &watch);
    child_finish(&live.process, 0);
    cJSON *head = json_own(memory, cJSON_CreateObject());
    gpu_watch_describe(&watch, head);
    check_printing(memory, head);
    folder_remove("locks");
    return measured;
}
