#include "project/ctest.h"

#include "os/child.h"
#include "os/cleaner.h"
#include "os/process.h"
#include "project/own_build.h"
#include "results/outcome.h"
#include "util/globs.h"
#include "util/json.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TIMEOUT_US 3600e6

static ctest_test test_of(pool *memory, const cJSON *listed)
{
    ctest_test made = {.name = json_text(listed, "name"),
                       .command = json_strings(memory, json_get(listed, "command"))};
    JSON_EACH (property, json_get(listed, "properties")) {
        const char *name = json_text(property, "name");
        const cJSON *value = json_get(property, "value");
        if (!name)
            continue;
        if (text_is(name, "WORKING_DIRECTORY"))
            made.folder = cJSON_GetStringValue(value);
        else if (text_is(name, "ENVIRONMENT"))
            made.environment = json_strings(memory, value);
        else if (text_is(name, "ENVIRONMENT_MODIFICATION"))
            made.modifications = json_strings(memory, value);
        else if (text_is(name, "TIMEOUT"))
            made.timeout = cJSON_GetNumberValue(value);
        else if (text_is(name, "LABELS"))
            made.labels = json_strings(memory, value);
        else if (text_is(name, "FIXTURES_SETUP"))
            made.sets_up = json_strings(memory, value);
        else if (text_is(name, "FIXTURES_REQUIRED"))
        made.requires = json_strings(memory, value);
        else if (text_is(name, "FIXTURES_CLEANUP")) made.cleans_up = true;
        else if (strings_have(STRINGS("DISABLED", "WILL_FAIL", "PASS_REGULAR_EXPRESSION",
                                      "SKIP_REGULAR_EXPRESSION"),
                              name) ||
                 (text_is(name, "SKIP_RETURN_CODE") && cJSON_GetNumberValue(value) != EXIT_SKIPPED))
            PUSH(memory, made.muting, name);
    }
    return made;
}

/* A folder of its own whose only content is the build's tests. */
static bool write_listing_folder(pool *memory, const char *scratch, ctest_query asked, fault *error)
{
    const char *custom = path_join(memory, asked.folder, "CTestCustom.cmake");
    custom = file_exists(custom) ? custom : path_join(memory, asked.folder, "CTestCustom.ctest");
    return file_write(path_join(memory, scratch, "CTestTestfile.cmake"),
                      pool_format(memory, "subdirs(%s)\n", cache_bracketed(memory, asked.folder)),
                      error) &&
           (asked.sees_ignored || !file_exists(custom) ||
            file_write(path_join(memory, scratch, "CTestCustom.cmake"),
                       pool_format(memory,
                                   "include(%s)\nset(CTEST_CUSTOM_PRE_TEST "
                                   "\"\")\nset(CTEST_CUSTOM_POST_TEST \"\")\n",
                                   cache_bracketed(memory, custom)),
                       error));
}

bool ctest_list(const current_build *current, ctest_query asked, ctest_tests *found, fault *error)
{
    pool *memory = current->memory;
    if (current->has_own_build) {
        *found = own_build_tests(memory, asked.folder);
        return true;
    }
    const char *ctest = cache_value(current->settings, "CMAKE_CTEST_COMMAND");
    child_plan listing = {.folder = cleaner_scratch(error)};
    strings_append(memory, &listing.command,
                   STRINGS(ctest ? ctest : "ctest", "--show-only=json-v1",
                           current->config ? "-C" : NULL, current->config));
    strings_append(memory, &listing.command, asked.selection);
    child_result result;
    if (!listing.folder || !write_listing_folder(memory, listing.folder, asked, error) ||
        !child_run(memory, &listing, TIMEOUT_US, &result, error))
        return false;
    if (result.status)
        return FAIL(error, "ctest can't list the tests of %s: %s", asked.folder, result.log);
    /* The build's scripts may print before it. */
    char *start = strstr(result.output.bytes, "{\n  \"backtraceGraph\"");
    start = start ? start : result.output.bytes;
    const cJSON *listed =
        json_parse(memory, "ctest's list of tests", (buffer){start, strlen(start)}, error);
    *found = (ctest_tests){0};
    JSON_EACH (test, json_get(listed, "tests"))
        if (json_text(test, "name"))
            PUSH(memory, *found, test_of(memory, test));
    return listed != NULL;
}

const ctest_test *ctest_find(ctest_tests all, const char *name)
{
    EACH (test, all)
        if (text_is(test->name, name))
            return test;
    return NULL;
}

bool ctest_is_ours(const ctest_test *test)
{
    return (text_starts(test->name, "bench.") || text_starts(test->name, "gate.")) &&
           strings_have(test->command, "--cmake-build");
}

static const char *value_among(pool *memory, strings settings, const char *name)
{
    const char *value = getenv(name), *start = pool_format(memory, "%s=", name);
    EACH (each, settings)
        if (text_is(*each, name) || text_starts(*each, start))
            value = text_is(*each, name) ? NULL : *each + strlen(start);
    return value;
}

strings ctest_environment(pool *memory, const ctest_test *test)
{
    strings settings = {0};
    strings_append(memory, &settings, test->environment);
    /* Each is NAME=OPERATION:TEXT. */
    EACH (change, test->modifications) {
        const char *name = pool_slice(memory, *change, strcspn(*change, "=")),
                   *after = *change + strlen(name),
                   *operation = pool_slice(memory, after, strcspn(after, ":")),
                   *text = after + strlen(operation);
        text += *text == ':';
        const char *value = value_among(
                       memory, text_is(operation, "=reset") ? test->environment : settings, name),
                   *old = value ? value : "",
                   *joint = !*old || text_starts(operation, "=string") ? ""
                            : text_starts(operation, "=path")          ? ":"
                                                                       : ";";
        if (text_ends(operation, "append"))
            value = pool_format(memory, "%s%s%s", old, joint, text);
        else if (text_ends(operation, "prepend"))
            value = pool_format(memory, "%s%s%s", text, joint, old);
        else if (!text_is(operation, "=reset"))
            value = text_is(operation, "=set") ? text : NULL;
        PUSH(memory, settings, value ? pool_format(memory, "%s=%s", name, value) : name);
    }
    return settings;
}

double ctest_timeout_of_parent(pool *memory, const char *build)
{
    const char *name = process_identify(memory, getppid()).name;
    if (!name || !text_starts(name, "ctest"))
        return NAN;
    strings words = process_arguments(memory, getppid());
    for (size_t i = 1; i < words.count; i++)
        if (text_is(words.at[i - 1], "--timeout") || text_starts(words.at[i], "--timeout="))
            return strtod(strchr(words.at[i], '=') ? strchr(words.at[i], '=') + 1 : words.at[i],
                          NULL);
    /* include(CTest) writes one. */
    const char *settings = file_text(memory, path_join(memory, build, "DartConfiguration.tcl")),
               *key = "\nTimeOut:", *line = settings ? strstr(settings, key) : NULL;
    return line ? strtod(line + strlen(key), NULL) : 0;
}

bool ctest_query_of_parent(pool *memory, ctest_query *query)
{
    strings words = process_arguments(memory, getppid()),
            logs = process_open_files(memory, getppid()), selection = {0};
    strings choosing =
        STRINGS("-L", "-LE", "-R", "-E", "-I", "-U", "--label-regex", "--label-exclude",
                "--tests-regex", "--exclude-regex", "--tests-information", "--union");
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.at[i], *next = words.at[i + 1];
        bool takes_next = strings_have(choosing, word) && next &&
                          !(text_starts(next, "-") && strings_have(STRINGS("-U", "--union"), word)),
             is_joined = any_glob_matches(
                 STRINGS("-[LREIU]?*", "--label-*=*", "--*-regex=*", "--tests-information=*"),
                 word);
        if (any_glob_matches(STRINGS("--preset*", "-S*", "--script*", "--rerun-failed",
                                     "--*-from-file*", "-F[AC]*", "--fixture-*"),
                             word) ||
            (takes_next && strings_have(STRINGS("-I", "--tests-information"), word) &&
             next[strspn(next, "0123456789,")]))
            return false;
        if (takes_next || is_joined || strings_have(choosing, word))
            PUSH(memory, selection, word);
        if (takes_next)
            PUSH(memory, selection, words.at[++i]);
    }
    /* It keeps its log open in the folder that it was started for, and may have inherited that of a
     * ctest which started it. */
    const char *build = path_real(memory, query->folder), *nearest = NULL;
    EACH (log, logs) {
        const char *end = strstr(*log, "/Testing/Temporary/LastTest"),
                   *folder = end ? pool_slice(memory, *log, (size_t)(end - *log)) : NULL;
        if (build && folder && (path_inside(build, folder) || path_inside(folder, build)) &&
            (!nearest || strlen(folder) > strlen(nearest)))
            nearest = folder;
    }
    if (nearest)
        *query = (ctest_query){.folder = nearest, .selection = selection};
    return nearest != NULL;
}
