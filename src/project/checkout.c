#include "project/checkout.h"

#include "os/child.h"
#include "project/copies.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <sys/wait.h>
#include <unistd.h>

#define BUILD_TIMEOUT_US 86400e6

/* One file that a step is given may name the next. */
enum { SHOWN_LINES = 20, MOST_ROUNDS = 30 };

bool checkout_make(const other_build *self, fault *error)
{
    folder_remove(self->folder);
    return git_export(&self->git, self->commit, self->trees.source, error);
}

bool checkout_take(const other_build *self, const char *name, fault *error)
{
    pool *memory = self->current->memory;
    const char *from = path_join(memory, self->from.source, name),
               *own = path_join(memory, self->trees.source, name);
    if (folder_exists(from) || folder_exists(own))
        return true;
    if (file_exists(from))
        return file_copy(from, own, error);
    if (!file_remove(own, error))
        return false;
    /* A folder goes with its last file. */
    do
        from = path_folder(memory, from);
    while (!folder_exists(from) && rmdir(own = path_folder(memory, own)) == 0);
    return true;
}

bool checkout_take_submodule(const other_build *self, const char *name, fault *error)
{
    pool *memory = self->current->memory;
    const char *from = path_join(memory, self->from.source, name);
    repository inner;
    if (!file_exists(path_join(memory, from, ".git")))
        return true;
    bool is_taken =
        git_open(memory, from, &inner, error) &&
        git_export(&inner, inner.head, path_join(memory, self->trees.source, name), error);
    EACH (edited, inner.edited)
        is_taken = is_taken && checkout_take(self, path_join(memory, name, *edited), error);
    return is_taken;
}

static bool run_traced(const other_build *self, build_step *step, fault *error)
{
    pool *memory = self->current->memory;
    const char *cmake = cache_value(self->current->settings, "CMAKE_COMMAND"),
               *log = pool_format(memory, "%s/%s.log", self->folder, step->name);
    trace_plan trace = {pool_format(memory, "%s/%s.trace", self->folder, step->name),
                        .looks = true};
    child_plan plan = {
        .folder = path_join(memory, self->trees.source, step->shell_line ? "" : self->git.prefix),
        .environment = git_clean_environment(memory),
        .reads = READ_BOTH,
        .trace = &trace};
    strings_append(memory, &plan.environment, step->environment);
    PUSH(memory, plan.environment, pool_format(memory, "PWD=%s", path_normal(memory, plan.folder)));
    strings_append(memory, &plan.command,
                   step->shell_line ? STRINGS("sh", "-c", step->shell_line)
                                    : STRINGS(cmake ? cmake : "cmake"));
    strings_append(memory, &plan.command, step->arguments);
    child_result result;
    step->has_run = false;
    if (self->current->before_building)
        self->current->before_building();
    if (text_is(step->name, "configure")) {
        folder_remove(path_join(memory, self->trees.build, "CMakeFiles"));
        if (!file_remove(path_join(memory, self->trees.build, "CMakeCache.txt"), error) ||
            (step->start && !step->start(self, error)))
            return false;
    }
    if (!file_remove(trace.log, error) ||
        !child_run(memory, &plan, BUILD_TIMEOUT_US, &result, error) ||
        !file_write(log, result.output.bytes, error))
        return false;
    step->has_run = !WIFSIGNALED(result.status);
    step->is_traced = trace_load(memory, trace.log, &step->by_process);
    step->obstacle = step->is_traced ? NULL : trace_obstacle(memory, trace.log);
    step->uses = trace_distinct(memory, step->by_process);
    strings lines = text_split(memory, result.output.bytes, "\n"), shown = {0};
    for (size_t i = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0; i < lines.count; i++)
        PUSH(memory, shown, pool_format(memory, "%.300s", lines.at[i]));
    return !result.status ||
           FAIL(error, "The log is %s\nIt ends:\n%s", log, text_join(memory, shown, "\n"));
}

/* With no trace to say what is needed, that is everything. */
static bool give_copies(copier *giver, const build_step *step)
{
    const other_build *build = giver->build;
    strings untracked = {0};
    if (step->is_traced)
        return copies_give_missing(giver, step->uses);
    bool given = git_untracked(&build->git, true, &untracked, giver->error);
    EACH (name, untracked)
        given = given &&
                copies_give(giver, path_join(build->current->memory, build->from.source, *name));
    return given;
}

bool checkout_run_once(const other_build *self, build_step *step, fault *error)
{
    step->copies = 0;
    bool passed = run_traced(self, step, error);
    if (!step->has_run)
        return false;
    copier giver = {self, COPY_FOR_BUILD, .only_shared = text_is(step->name, "prepare"),
                    .has_failed = !passed, .error = error};
    step->has_run = give_copies(&giver, step);
    giver.need = COPY_FOR_FAILED_BUILD;
    if (step->has_run && !passed && !giver.count)
        step->has_run = give_copies(&giver, step);
    step->copies = step->has_run ? giver.count : 0;
    return step->has_run && passed;
}

bool checkout_may_repeat(size_t *rounds, fault *error)
{
    return ++*rounds < MOST_ROUNDS ||
           FAIL(error, "the base asks for ever more files that git does not track");
}

bool checkout_run(const other_build *self, build_step *step, fault *error)
{
    for (size_t rounds = 0;;) {
        bool passed = checkout_run_once(self, step, error);
        if (!step->copies)
            return passed;
        step->passed_without_copies |= passed;
        if (!checkout_may_repeat(&rounds, error))
            return step->has_run = false;
    }
}
