#include "project/own_build.h"

#include "contract/contract.h"
#include "os/child.h"
#include "project/code.h"
#include "project/records.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define GATES_NAME "project"

static void add_lines(pool *memory, strings *lines, const char *name, strings values)
{
    EACH (value, values)
        PUSH(memory, *lines, pool_format(memory, "%s=%s\n", name, *value));
}

static bool write_record(pool *memory, const char *build, const char *folder, strings lines,
                         fault *error)
{
    return file_write(pool_format(memory, "%s/" OWN_RECORDS "/%s/single-config.txt", build, folder),
                      text_join(memory, lines, ""), error);
}

static strings benchmark_lines(pool *memory, const char *top, const declared_benchmark *listed)
{
    strings lines = {0}, words = {0};
    strings_append(memory, &words, listed->command);
    if (strchr(words.at[0], '/'))
        words.at[0] = path_normal(memory, path_join(memory, top, words.at[0]));
    /* A script is no program of the build's: which version of it runs is up to the reading. */
    bool is_built = path_inside(words.at[0], top) && code_is_binary(words.at[0]);
    add_lines(memory, &lines, "mode", STRINGS("ON"));
    add_lines(memory, &lines, "harness", STRINGS(listed->harness));
    add_lines(memory, &lines, "contract", STRINGS(listed->contract));
    add_lines(memory, &lines, "program", STRINGS(is_built ? words.at[0] : NULL));
    add_lines(memory, &lines, "word", words);
    add_lines(memory, &lines, "environment", listed->environment);
    add_lines(memory, &lines, "filter", listed->filters);
    add_lines(memory, &lines, "exclude", listed->excludes);
    return lines;
}

bool own_build_describe(pool *memory, tree_pair trees, const declarations *declared, fault *error)
{
    const char *folder = path_join(memory, trees.build, OWN_RECORDS);
    strings gates = {0};
    add_lines(memory, &gates, "contract", STRINGS(declared->gates));
    folder_remove(path_join(memory, folder, "benchmarks"));
    folder_remove(path_join(memory, folder, "gates"));
    bool is_written =
        file_write(path_join(memory, folder, ".gitignore"), "*\n", error) &&
        (!gates.count || write_record(memory, trees.build, "gates/" GATES_NAME, gates, error));
    EACH (listed, declared->benchmarks)
        is_written =
            is_written &&
            write_record(memory, trees.build, path_join(memory, "benchmarks", listed->name),
                         benchmark_lines(memory, trees.source, listed), error);
    return is_written && file_write(path_join(memory, folder, "source"), trees.source, error);
}

typedef struct {
    pool *memory;
    const char *folder, *top, *results;
    ctest_tests tests;
} lister;

/* With the start of its command. */
static ctest_test *add_test(lister *self, const char *name, const char *label, strings words)
{
    pool *memory = self->memory;
    ctest_test made = {.name = name, .folder = self->top};
    strings_append(memory, &made.labels, STRINGS(label));
    strings_append(memory, &made.command,
                   STRINGS(child_self(memory), words.at[0], "--cmake-build", self->folder));
    strings_append(memory, &made.command, (strings){words.at + 1, words.count - 1, 0});
    PUSH(memory, self->tests, made);
    return &self->tests.at[self->tests.count - 1];
}

static void add_benchmark(lister *self, const char *name, const cmake_record *record)
{
    pool *memory = self->memory;
    ctest_test *test =
        add_test(self, pool_format(memory, "bench.%s", name), "bench",
                 STRINGS("run", "--name", name, "--results", self->results, "--default-baseline",
                         path_join(memory, self->top, "myelin-baselines")));
    strings options = STRINGS("harness", "contract", "filter", "exclude");
    EACH (option, options) {
        strings values = record_all(record, *option);
        EACH (value, values)
            PUSH(memory, test->command, pool_format(memory, "--%s=%s", *option, *value));
    }
    PUSH(memory, test->command, "--");
    strings_append(memory, &test->command, record_all(record, "word"));
    test->environment = record_all(record, "environment");
}

static void add_gates(lister *self, const char *path)
{
    pool *memory = self->memory;
    fault told_by_its_test;
    const contract *terms =
        contract_load(memory, &(contract_request){.path = path}, &told_by_its_test);
    strings gates = {0};
    if (terms)
        EACH (listed, terms->gates)
            PUSH(memory, gates, listed->name);
    if (!gates.count)
        PUSH(memory, gates, "contract");
    EACH (name, gates)
        add_test(
            self, pool_format(memory, "gate." GATES_NAME ".%s", *name), "gate",
            STRINGS("check", "--name", GATES_NAME, "--results", self->results, "--", path, *name));
}

ctest_tests own_build_tests(pool *memory, const char *folder)
{
    lister self = {memory,
                   folder,
                   records_own_source(memory, folder),
                   path_join(memory, folder, "myelin-results"),
                   {0}};
    strings benchmarks = records_names(memory, folder, "benchmarks");
    cmake_record record;
    fault absent;
    add_test(&self, "myelin.begin", NULL, STRINGS("ctest-begin", self.results));
    EACH (name, benchmarks)
        if (records_load(memory, folder, "benchmarks", *name, NULL, &record, &absent))
            add_benchmark(&self, *name, &record);
    if (records_load(memory, folder, "gates", GATES_NAME, NULL, &record, &absent) && record.memory)
        add_gates(&self, record_get(&record, "contract"));
    add_test(&self, "myelin.report", NULL, STRINGS("ctest-end", self.results));
    return self.tests;
}
