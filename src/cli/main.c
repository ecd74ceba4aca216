#include "cli/commands.h"

#include "cli/console.h"
#include "project/offer.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *name;
    command_bit bit;
    command_function *run;
    size_t least_operands, most_operands;
    const char *usage;
    const char *purpose; /* null for the steps that only myelin itself runs */
} command;

static const command commands[] = {
    {"diff", COMMAND_DIFF, command_diff, 0, 1, "[REVISION] [options]",
     "build the project, and say whether it is faster or slower than at that revision"},
    {"run", COMMAND_RUN, command_run, 1, SIZE_MAX, "[options] -- PROGRAM [ARG...]",
     "measure a benchmark, write PREFIX.manifest.json, and compare if asked"},
    {"compare", COMMAND_COMPARE, command_compare, 2, 2, "BASELINE CURRENT [options]",
     "compare two result files"},
    {"accept", COMMAND_ACCEPT, command_accept, 1, SIZE_MAX,
     "RESULT... {--contract FILE | --to PATH} [--force]", "record results as baselines"},
    {"report", COMMAND_REPORT, command_report, 1, SIZE_MAX,
     "RESULT... [--format NAME] [--output FILE]", "show result files, or folders of them"},
    {"history add", COMMAND_HISTORY_ADD, command_history_add, 0, SIZE_MAX,
     "RESULT... [--push REMOTE]", "keep results in the project's git repository"},
    {"history fill", COMMAND_HISTORY_FILL, command_history_fill, 1, 1, "RANGE [--build DIR]",
     "measure past commits into the history"},
    {"history show", COMMAND_HISTORY_SHOW, command_history_show, 0, 1,
     "[REVISION] [--from FILE.csv] [--format NAME] [--output FILE]",
     "show each series' steps and drift, worst first"},
    {"history check", COMMAND_HISTORY_CHECK, command_history_check, 0, 0, "[--build DIR]",
     "hold the build to its contracts' drift budgets"},
    {"bisect", COMMAND_BISECT, command_bisect, 1, 1, "GOOD..BAD [--build DIR] [--filter GLOB]",
     "find the commits behind a slowdown"},
    {"check", COMMAND_CHECK, command_check, 1, SIZE_MAX, "CONTRACT [GATE...] [options]",
     "run a contract's diagnostic gates"},
    {"ptx", COMMAND_PTX, command_ptx, 1, SIZE_MAX, "FILE... [--arch sm_XX]",
     "list kernels with their registers, spills, shared memory and occupancy"},
    {"kernels", COMMAND_KERNELS, command_kernels, 1, SIZE_MAX,
     "FILE... [--against OLD] [--arch sm_XX]",
     "list the kernels that built files ship, or compare them with older ones"},
    {"emulate", COMMAND_EMULATE, command_emulate, 1, SIZE_MAX,
     "[--gpu MODEL] [--against OLD] [options] -- PROGRAM [ARG...]",
     "run a CUDA program with no GPU, and count what its kernels do"},
    {"monitor", COMMAND_MONITOR, command_monitor, 0, 0,
     "[--samples N] [--interval TIME] [--gpu INDEX|UUID]",
     "print CPU and GPU telemetry, a JSON line for each tick"},
    {"probe", COMMAND_PROBE, command_probe, 0, 0, "[--device KIND] [--summary] [--json]",
     "describe this machine's CPU and GPUs"},
    {"calibrate", COMMAND_CALIBRATE, command_calibrate, 0, 0, "[--output FILE]",
     "measure peak FLOP/s and memory bandwidth, and write a hardware profile"},
    {"ctest-gates", COMMAND_BUILD_STEP, command_list_gates, 1, 1, "CONTRACT", NULL},
    {"cmake-stamp", COMMAND_BUILD_STEP, command_stamp, 1, 1, "SPEC", NULL},
    {"cmake-budgets", COMMAND_BUILD_STEP, command_budgets, 0, 1, "", NULL},
    {"ctest-begin", COMMAND_BUILD_STEP, command_begin, 1, 1, "DIR", NULL},
    {"ctest-end", COMMAND_BUILD_STEP, command_end, 1, 1, "DIR", NULL},
    {"action-run", COMMAND_ACTION, command_run_action, 0, 0, "--label REGEX", NULL},
    {"action-end", COMMAND_BUILD_STEP, command_judge_action, 1, 1, "DIR", NULL},
    {OFFER_COMMAND, COMMAND_BUILD_STEP, command_compile, 3, SIZE_MAX, "DIR LANGUAGE -- COMMAND...",
     NULL},
    {"peak-memory", COMMAND_BUILD_STEP, command_peak_memory, 2, SIZE_MAX, "FILE COMMAND...", NULL},
};

/* Of the commands that start with `group`. */
static void print_overview(FILE *out, const char *group)
{
    fputs("usage: myelin COMMAND [options]\n\n", out);
    for (size_t i = 0; i < COUNT(commands); i++)
        if (commands[i].purpose && text_starts(commands[i].name, group))
            fprintf(out, "  %-14s %s\n", commands[i].name, commands[i].purpose);
    fputs("\n`myelin COMMAND --help` lists a command's options.\n"
          "Exit codes: 0 passed, 1 failed, 2 could not do the job, 77 everything was skipped.\n",
          out);
}

static int run_command(pool *memory, const command *chosen, int argc, char **argv, fault *error)
{
    options given = {0};
    if (!options_parse(memory, chosen->bit, argc, argv, &given, error))
        return EXIT_TROUBLE;
    const char *usage = pool_format(memory, "usage: myelin %s %s", chosen->name, chosen->usage);
    if (given.help) {
        printf("%s\n\n", usage);
        options_print_help(memory, chosen->bit);
        return EXIT_PASSED;
    }
    if (given.operands.count < chosen->least_operands ||
        given.operands.count > chosen->most_operands)
        return TROUBLE(error, "%s", usage);
    return chosen->run(memory, &given, error);
}

static int dispatch(pool *memory, int argc, char **argv, fault *error)
{
    /* A command in a group has two words. */
    int words = argc > 1 && text_is(argv[1], "history") ? 2 : 1;
    const char *group = words > 1 ? "history " : "";
    if (argc <= words) {
        print_overview(stderr, group);
        return TROUBLE(error, "give a command");
    }
    if (strings_have(STRINGS("--help", "-h", "help"), argv[words])) {
        print_overview(stdout, group);
        return EXIT_PASSED;
    }
    const char *name = pool_format(memory, "%s%s", group, argv[words]);
    if (text_is(name, "--version")) {
        puts("myelin " MYELIN_VERSION);
        return EXIT_PASSED;
    }
    strings known = {0};
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (text_is(commands[i].name, name))
            return run_command(memory, &commands[i], argc - words, argv + words, error);
        if (commands[i].purpose)
            PUSH(memory, known, commands[i].name);
    }
    return TROUBLE(error, "unknown command '%s'%s", name, suggestion(memory, name, known));
}

int main(int argc, char **argv)
{
    /* A file size limit is then a failed write, which is reported and cleaned up. */
    signal(SIGXFSZ, SIG_IGN);
    pool *memory = pool_new();
    static fault error;
    int code = dispatch(memory, argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code != EXIT_TROUBLE)
        code = TROUBLE(&error, "cannot write to standard output: %s", strerror(errno));
    if (code == EXIT_TROUBLE)
        console_error(memory, &error);
    pool_free(memory);
    return code;
}
