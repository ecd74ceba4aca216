#include "revision/checkout.h"

#include "linux/child.h"
#include "revision/code.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <sys/stat.h>
#include <sys/wait.h>

#define BUILD_TIMEOUT_US 86400e6

enum { SHOWN_LINES = 20 };

typedef struct {
    const other_build *build;
    enum { NO_CODE, OLD_CODE, ALL_CODE } shares;
    const names *loose; /* untracked, and not ignored */
    strings doubtful;
    size_t count;
} sharing;

static bool is_output(const other_build *self, pool *scratch, const char *path)
{
    return strings_have(STRINGS("CMakeCache.txt", "CMakeFiles", BASE_FOLDER, "myelin-results",
                                "__pycache__", ".git"),
                        path_name(path)) ||
           (!file_same(path, self->from.source) &&
            file_exists(path_join(scratch, path, "CMakeCache.txt")));
}

static bool withholds(sharing *self, const char *path, bool is_loose)
{
    const other_build *build = self->build;
    bool is_made = contents_state(path).written_ns >= build->current->born_ns;
    if (is_made && self->shares != NO_CODE && text_is(build->from.source, build->from.build))
        return true;
    if (!code_is(path) || text_ends(path, "Presets.json"))
        return false;
    if (self->shares != NO_CODE && (is_loose || is_made))
        PUSH(build->current->memory, self->doubtful,
             pool_copy(build->current->memory, path_inside(path, build->from.source)));
    return self->shares == NO_CODE || (self->shares == OLD_CODE && (is_loose || is_made));
}

/* File by file, so that what the checkout's build adds to a folder does not land in the user's. A
 * hidden folder belongs to some tool, and is linked whole. */
static void share(sharing *self, const char *path, const char *own, bool is_loose)
{
    pool *scratch = pool_new();
    struct stat info, there;
    fault ignored;
    if (lstat(path, &info) != 0 || is_output(self->build, scratch, path)) {
        pool_free(scratch);
        return;
    }
    const char *name = path_inside(path, self->build->from.source);
    is_loose |= name && self->loose && names_get(self->loose, name);
    bool is_free = lstat(own, &there) != 0;
    if (S_ISDIR(info.st_mode) && *path_name(path) != '.') {
        strings entries =
            is_free || S_ISDIR(there.st_mode) ? folder_entries(scratch, path) : (strings){0};
        self->count += is_free && folder_make(own, &ignored);
        EACH (entry, entries)
            share(self, *entry, path_join(scratch, own, path_name(*entry)), is_loose);
    } else if (is_free && !withholds(self, path, is_loose)) {
        self->count += file_link(path, own, &ignored);
    }
    pool_free(scratch);
}

bool checkout_make(const other_build *self, bool shares_code, strings *doubtful, fault *error)
{
    pool *memory = self->current->memory;
    sharing all = {.build = self, .shares = shares_code ? ALL_CODE : OLD_CODE};
    strings untracked = {0}, loose = {0};
    folder_remove(self->folder);
    if (!git_export(&self->git, self->commit, self->trees.source, error) ||
        !git_untracked(&self->git, true, &untracked, error) ||
        !git_untracked(&self->git, false, &loose, error))
        return false;
    all.loose = names_of(memory, loose);
    EACH (name, untracked)
        share(&all, path_join(memory, self->from.source, *name),
              path_join(memory, self->trees.source, *name), false);
    *doubtful = all.doubtful;
    return true;
}

bool checkout_take(const other_build *self, const char *name, fault *error)
{
    pool *memory = self->current->memory;
    const char *from = path_join(memory, self->from.source, name),
               *own = path_join(memory, self->trees.source, name);
    if (folder_exists(from) || folder_exists(own))
        return true;
    return file_exists(from) ? file_copy(from, own, error) : file_remove(own, error);
}

size_t checkout_share(const other_build *self, const char *path)
{
    sharing data = {.build = self, .shares = NO_CODE};
    twin_paths twin;
    if (trees_twin(self, path, &twin))
        share(&data, twin.current, twin.own, false);
    return data.count;
}

bool checkout_run_cmake(const other_build *self, cmake_step *step, fault *error)
{
    pool *memory = self->current->memory;
    const char *cmake = cache_value(self->current->settings, "CMAKE_COMMAND"),
               *log = pool_format(memory, "%s/%s.log", self->folder, step->name);
    trace_plan trace = {pool_format(memory, "%s/%s.trace", self->folder, step->name),
                        trees_watched(self), path_real(memory, self->folder), false};
    child_plan plan = {.folder = path_join(memory, self->trees.source, self->git.prefix),
                       .environment = git_clean_environment(memory),
                       .reads = READ_BOTH,
                       .trace = &trace};
    strings_append(memory, &plan.environment, step->environment);
    PUSH(memory, plan.environment, pool_format(memory, "PWD=%s", path_normal(memory, plan.folder)));
    PUSH(memory, plan.command, cmake ? cmake : "cmake");
    strings_append(memory, &plan.command, step->arguments);
    child_result result;
    if (!file_remove(trace.log, error) ||
        !child_run(memory, &plan, BUILD_TIMEOUT_US, &result, error) ||
        !file_write(log, result.output.bytes, error))
        return false;
    step->has_run = !WIFSIGNALED(result.status);
    step->is_traced = trace_load(memory, trace.log, &step->uses);
    strings lines = text_split(memory, result.output.bytes, "\n"), shown = {0};
    for (size_t i = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0; i < lines.count; i++)
        PUSH(memory, shown, pool_format(memory, "%.300s", lines.at[i]));
    return !result.status ||
           FAIL(error, "The log is %s\nIt ends:\n%s", log, text_join(memory, shown, "\n"));
}
