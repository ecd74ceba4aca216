#include "support.h"

#include "os/child.h"
#include "util/paths.h"

#include <stdlib.h>

SUITE(trace);

static file_uses uses;

/* Returns what the command printed. */
static const char *traced(strings command)
{
    trace_plan trace = {.log = "log", .looks = true};
    child_plan plan = {.command = command, .trace = &trace};
    child_result result;
    assert_ok(child_run(mem, &plan, 100e6, &result, &err));
    cr_assert_eq(result.status, 0, "%s", result.log);
    cr_assert(trace_load(mem, trace.log, &uses));
    return result.output.bytes;
}

/* The processes that used a file of the sandbox in this way, in order. */
static const char *users_of(use_kind kind, const char *name)
{
    strings ids = {0};
    EACH (use, uses)
        if (use->kind == kind && text_is(use->real, path_join(mem, path_real(mem, "."), name)))
            PUSH(mem, ids, pool_format(mem, "%d\n", use->process));
    return text_join(mem, ids, "");
}

Test(trace, lists_a_file_once_for_each_process)
{
    put_file("a", "");
    const char *ids = traced(STRINGS("sh", "-c", "echo $$; : <a; : <a; sh -c 'echo $$; : <a'"));
    cr_assert_str_eq(users_of(USE_READ, "a"), ids);
}

Test(trace, takes_a_rename_or_a_link_for_a_write_of_the_new_name)
{
    put_file("folder/a", "");
    assert_ok(file_link("folder", "link", &err));
    const char *id = traced(STRINGS("sh", "-c", "echo $$; exec mv folder/a link/b"));
    cr_assert_str_eq(users_of(USE_READ, "folder/a"), id);
    cr_assert_str_eq(users_of(USE_WRITE, "folder/b"), id);
    id = traced(STRINGS("sh", "-c", "echo $$; exec ln folder/b c"));
    cr_assert_str_eq(users_of(USE_WRITE, "c"), id);
}
