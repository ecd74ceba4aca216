#include "cli/benchmark.h"

#include "cli/console.h"
#include "cli/ctest.h"
#include "cli/environment.h"
#include "measure/drivers/table.h"
#include "os/host_lock.h"
#include "plan/builders.h"
#include "util/paths.h"

static bool choose_explaining(pool *memory, const char *flag, explain_request *chosen, fault *error)
{
    const key described = {.name = flag ? "--explain" : "MYELIN_EXPLAIN",
                           .kind = KEY_CHOICE,
                           .fallback = "failed",
                           .choices = (const char *const[]){"failed", "always", "never", NULL}};
    setting value;
    if (!options_value(memory, &described, flag ? flag : environment_text(memory, "MYELIN_EXPLAIN"),
                       &value, error))
        return false;
    chosen->choice = (explain_choice)value.whole;
    return true;
}

static void say_waiting(void)
{
    test_lift_timeout("myelin: waiting for another run on this host", stderr);
}

/* A host with no folder to lock in, such as a read-only container, can still measure. */
static void take_host(void)
{
    fault why;
    if (!host_lock_take(say_waiting, &why))
        console_say("other runs on this host won't wait for this one: %s; set MYELIN_LOCK_DIR",
                    why.text);
}

bool request_from_options(pool *memory, const options *given, unsigned uses, revisit_question *into,
                          fault *error)
{
    base_request *where = pool_alloc(memory, 1, sizeof *where);
    *where = test_base_request(memory, given);
    /* CTest runs such tests side by side. */
    bool has_own_gpu = environment_text(memory, "CTEST_RESOURCE_GROUP_0_GPUS");
    benchmark_request *request = &into->request;
    *request =
        (benchmark_request){.memory = memory,
                            .name = given->name ? given->name : path_name(given->operands.at[0]),
                            .command = given->operands,
                            .chosen = given->chosen,
                            .builder = where->build ? &commit_builder : &named_builder,
                            .project = where->build ? where : NULL,
                            .against = given->against,
                            .against_contract = given->against_contract,
                            .invocation = given->repeatable,
                            .take_host = given->list || has_own_gpu ? NULL : take_host};
    if (!(request->terms = into->terms =
              options_contract(memory, given, USE_RUN | USE_VERDICT | uses, error)))
        return false;
    request->chosen.exact = request->terms->exact;
    if (given->results)
        request->chosen.narrow = environment_lines(memory, "MYELIN_FILTER");
    return choose_explaining(memory, given->explain, &request->explain, error) &&
           environment_requires_gpu(memory, &request->requires_gpu, error) &&
           (request->driver = driver_named(memory, given->harness, error));
}

static bool read_command(pool *memory, strings command, revisit_question *into, fault *error)
{
    options given = {0};
    /* The runner's own path comes before the word "run". */
    char **words = pool_alloc(memory, command.count, sizeof *words);
    for (size_t i = 1; i < command.count; i++)
        words[i - 1] = pool_copy(memory, command.at[i]);
    return options_parse(memory, COMMAND_RUN, (int)command.count - 1, words, &given, error) &&
           request_from_options(memory, &given, 0, into, error);
}

bool suite_from_options(pool *memory, const options *given, suite *self, fault *error)
{
    base_request where = test_base_request(memory, given);
    *self =
        (suite){.memory = memory, .filters = given->chosen.filters, .read_command = read_command};
    if (where.build)
        return suite_open(where.build, where.config, self, error);
    today_build today;
    return today_find(memory, given->folder, given->configuration, &today, error) &&
           (!today.declared.build || console_build(&today, error)) &&
           suite_open(today.folder, given->configuration, self, error);
}
