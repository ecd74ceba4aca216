#include "project/today.h"

#include "os/cpu.h"
#include "project/declared.h"
#include "project/inputs.h"
#include "project/own_build.h"
#include "project/records.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BUILD_TIMEOUT_US 86400e6

enum { SHOWN_LINES = 30 };

static const char *own_prefix(pool *memory)
{
    return path_folder(memory, path_folder(memory, child_self(memory)));
}

/* Lets the build lines of both sides find this myelin with pkg-config, wherever it is installed. */
static void offer_harness(pool *memory)
{
    const char *folder = path_join(memory, own_prefix(memory), "lib/myelin"),
               *given = getenv("PKG_CONFIG_PATH");
    if (folder_exists(folder) && !strings_have(text_split(memory, given ? given : "", ":"), folder))
        setenv("PKG_CONFIG_PATH", given ? pool_format(memory, "%s:%s", given, folder) : folder, 1);
}

bool today_find(pool *memory, const char *folder, const char *config, today_build *self,
                fault *error)
{
    const char *here = path_real(memory, ".");
    if (!here)
        return FAIL(error, "cannot find the current folder: %s", strerror(errno));
    bool is_here = folder || file_exists("build/CMakeCache.txt");
    *self = (today_build){memory, declared_top(memory, here), .config = config};
    self->folder = path_normal(
        memory, path_join(memory, is_here ? here : self->top, folder ? folder : "build"));
    /* The folder says whose it is, wherever the command is run. */
    current_build known;
    fault is_new;
    if (current_build_load(memory, self->folder, config, (strings){0}, &known, &is_new) &&
        (!known.has_own_build || !file_exists(path_join(memory, self->top, DECLARATIONS_FILE))))
        self->top = declared_top(memory, known.source);
    if (file_exists(self->folder) && !folder_exists(self->folder))
        return FAIL_IN(error, self->folder, "is no folder; name another with --build");
    if (!declared_today(memory, self->top, &self->declared, error))
        return false;
    if (self->declared.build)
        offer_harness(memory);
    return true;
}

static bool run(const today_build *self, child_plan plan, strings command, fault *error)
{
    pool *memory = self->memory;
    plan.command = command;
    plan.folder = self->top;
    plan.environment = STRINGS("MYELIN_AGAINST", pool_format(memory, "PWD=%s", self->top));
    plan.reads = READ_BOTH;
    child_result result;
    if (!child_run(memory, &plan, BUILD_TIMEOUT_US, &result, error))
        return false;
    strings lines = text_split(memory, plan.watch ? "" : result.output.bytes, "\n"), shown = {0};
    for (size_t i = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0; i < lines.count; i++)
        PUSH(memory, shown, pool_format(memory, "\n%.200s", lines.at[i]));
    return !result.status ||
           FAIL(error, "the working tree does not build: %s %s%s",
                self->declared.build ? "the `build` line" : "CMake",
                child_ending(memory, result.status), text_join(memory, shown, ""));
}

static bool configure(const today_build *self, child_plan shown, fault *error)
{
    pool *memory = self->memory;
    const char *source = file_exists(path_join(memory, self->top, "CMakeLists.txt"))
                             ? self->top
                             : path_real(memory, ".");
    if (!source || !file_exists(path_join(memory, source, "CMakeLists.txt")))
        return FAIL_IN(error, self->top,
                       "has no CMakeLists.txt, and no " DECLARATIONS_FILE " with a `build` line");
    return run(self, shown,
               STRINGS("cmake", "-S", source, "-B", self->folder, "-DCMAKE_BUILD_TYPE=Release",
                       pool_format(memory, "-DCMAKE_PREFIX_PATH=%s", own_prefix(memory))),
               error);
}

static bool build_with_cmake(const today_build *self, child_plan shown, fault *error)
{
    pool *memory = self->memory;
    current_build build;
    folder_remove(path_join(memory, self->folder, OWN_RECORDS));
    if ((!file_exists(path_join(memory, self->folder, "CMakeFiles/TargetDirectories.txt")) &&
         !configure(self, shown, error)) ||
        !current_build_load(memory, self->folder, self->config, (strings){0}, &build, error))
        return false;
    if (cache_value(build.settings, "CMAKE_CONFIGURATION_TYPES") && !self->config &&
        strstr(cache_value(build.settings, "CMAKE_GENERATOR"), "Multi"))
        return FAIL_IN(error, self->folder, "has several configurations; name one with --config");
    const char *cmake = cache_value(build.settings, "CMAKE_COMMAND");
    strings command = {0}, targets = {0};
    strings_append(memory, &command,
                   STRINGS(cmake ? cmake : "cmake", "--build", self->folder, "--parallel",
                           pool_format(memory, "%g", cpu_usable(memory).cores),
                           self->config ? "--config" : NULL, self->config));
    if (!run(self, shown, command, error))
        return false;
    /* A project may leave its benchmarks out of the default target. */
    strings benchmarks = records_names(memory, self->folder, "benchmarks");
    EACH (name, benchmarks) {
        cmake_record record;
        if (!records_load(memory, self->folder, "benchmarks", *name, self->config, &record, error))
            return false;
        strings_append(memory, &targets, record_all(&record, "target"));
    }
    strings_sort_unique(&targets);
    PUSH(memory, command, "--target");
    strings_append(memory, &command, targets);
    return !targets.count || run(self, shown, command, error);
}

bool today_make(const today_build *self, child_plan shown, fault *error)
{
    if (!self->declared.build)
        return build_with_cmake(self, shown, error);
    return run(self, shown, STRINGS("sh", "-c", self->declared.build), error) &&
           own_build_describe(self->memory, (tree_pair){self->top, self->folder}, &self->declared,
                              error) &&
           file_write(path_join(self->memory, self->folder, "myelin-results/.gitignore"), "*\n",
                      error);
}

bool today_restore(const today_build *self, fault *error)
{
    const char *mark = path_join(self->memory, self->folder, BASE_FOLDER "/" WROTE_OUTSIDE);
    return !self->declared.build || !file_exists(mark) ||
           (run(self, (child_plan){0}, STRINGS("sh", "-c", self->declared.build), error) &&
            file_remove(mark, error));
}
