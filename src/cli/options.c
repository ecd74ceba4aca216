#include "cli/options.h"

#include "cli/environment.h"
#include "contract/section.h"
#include "harness/common/number.h"
#include "measure/drivers/table.h"
#include "report/trends.h"
#include "results/mask.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    char letter;
    const char *value; /* its name in the help; null for a flag */
    unsigned commands;
    enum { FLAG, TEXT, TEXTS, SETTING, MICROSECONDS } kind;
    size_t offset;       /* into `options` */
    const char *setting; /* the contract key that it overrides */
    const char *help;    /* null for the options that only myelin's CMake functions pass */
} option_spec;

#define AT(member) offsetof(options, member), NULL
#define CHOICES "" /* the help lists the rows of a table */
#define JUDGING (COMMAND_RUN | COMMAND_COMPARE)
#define REVISITING (COMMAND_HISTORY_FILL | COMMAND_HISTORY_CHECK | COMMAND_BISECT)

static const option_spec specs[] = {
    {"contract", 0, "FILE", JUDGING | COMMAND_ACCEPT | COMMAND_EMULATE, TEXT, AT(contract.path),
     "the YAML contract"},
    {"define", 'D', "KEY=VALUE", JUDGING | COMMAND_ACCEPT | COMMAND_CHECK, TEXTS,
     AT(contract.defines), "a value for ${KEY} in the contract"},
    {"output", 'o', "PREFIX", JUDGING, TEXT, AT(output),
     "start of the names of the files to write"},
    {"build", 0, "DIR", REVISITING | COMMAND_DIFF | COMMAND_ACTION, TEXT, AT(folder),
     "the project's build folder (default build)"},
    {"config", 0, "NAME", REVISITING | COMMAND_DIFF, TEXT, AT(configuration),
     "its configuration, if it has several"},
    {"filter", 0, "GLOB", JUDGING | REVISITING | COMMAND_DIFF, TEXTS, AT(chosen.filters),
     "only these cases (repeatable)"},
    {"exclude", 0, "GLOB", JUDGING, TEXTS, AT(chosen.excludes), "not these cases (repeatable)"},
    {"baseline", 0, "PATH", COMMAND_RUN, TEXT, AT(baseline),
     "a manifest, or a folder of baselines"},
    {"against", 0, "PROGRAM", COMMAND_RUN, TEXT, AT(against),
     "run paired against this older build"},
    {"against-contract", 0, "FILE", COMMAND_RUN, TEXT, AT(against_contract),
     "its contract, whose `accept` entries have expired"},
    {"explain", 0, "WHEN", COMMAND_RUN, TEXT, AT(explain),
     "find the slower functions: failed (default), always, never"},
    {"enforce-budget", 0, NULL, JUDGING, SETTING, 0, "enforce",
     "exit 1 unless the comparison passes"},
    {"strict", 0, NULL, JUDGING | COMMAND_DIFF | COMMAND_EMULATE, SETTING, 0, "strict",
     "also fail on a weakened gate, or with nothing compared"},
    {"budget-relative", 0, "F", JUDGING, SETTING, 0, "budget.relative",
     "allowed slowdown (default 0.10)"},
    {"budget-abs-us", 0, "F", JUDGING, MICROSECONDS, 0, "budget.absolute",
     "allowed slowdown in microseconds (default 2)"},
    {"min-samples", 0, "N", JUDGING, SETTING, 0, "budget.min_samples",
     "samples that a verdict needs (default 8)"},
    {"noisy-dispersion", 0, "F", JUDGING, SETTING, 0, "budget.noisy_dispersion",
     "MAD/median above which a case is noisy (default 0.25)"},
    {"ignore", 0, "FIELD", JUDGING, TEXTS, AT(ignored),
     "a manifest field or section that may differ (repeatable)"},
    {"name", 0, "NAME", COMMAND_RUN, TEXT, AT(name),
     "the benchmark's name (default: the program's)"},
    {"harness", 0, "NAME", COMMAND_RUN, TEXT, AT(harness), CHOICES},
    {"warmup", 0, "N", COMMAND_RUN, SETTING, 0, "run.warmup",
     "untimed iterations in each process (default 10)"},
    {"iterations", 'n', "N", COMMAND_RUN, SETTING, 0, "run.samples",
     "samples of each case (default 100)"},
    {"time-limit", 0, "TIME", COMMAND_RUN, SETTING, 0, "run.time_limit",
     "for each case (default 10s)"},
    {"precision", 0, "SHARE", COMMAND_RUN | COMMAND_DIFF, SETTING, 0, "run.precision",
     "go on until each interval is this narrow"},
    {"seed", 0, "N", COMMAND_RUN, SETTING, 0, "run.seed",
     "what myelin_seed() returns (default 42)"},
    {"smoke", 0, NULL, COMMAND_RUN, FLAG, AT(smoke),
     "one iteration of each case, and no timing verdict"},
    {"list", 0, NULL, COMMAND_RUN | COMMAND_CHECK, FLAG, AT(list),
     "print the names and run nothing"},
    {"to", 0, "PATH", COMMAND_ACCEPT, TEXT, AT(to), "a .json file, or a folder of baselines"},
    {"force", 0, NULL, COMMAND_ACCEPT, FLAG, AT(force), "record a run that is refused as unwise"},
    {"budget-relative", 0, "F", COMMAND_BISECT, SETTING, 0, "budget.relative",
     "the least slowdown to look for (default 0.02)"},
    {"commit", 0, "REVISION", COMMAND_HISTORY_ADD, TEXT, AT(commit),
     "record them under this, whatever they say"},
    {"push", 0, "REMOTE", COMMAND_HISTORY_ADD | COMMAND_HISTORY_FILL, TEXT, AT(push),
     "then share the history with this remote"},
    {"fetch", 0, "REMOTE", COMMAND_HISTORY_SHOW, TEXT, AT(fetch), "first get this remote's runs"},
    {"from", 0, "FILE", COMMAND_HISTORY_SHOW, TEXT, AT(from), "read this CSV file instead"},
    {"commit-url", 0, "PREFIX", COMMAND_HISTORY_SHOW, TEXT, AT(commit_url),
     "link a commit to this and its id (default: from origin)"},
    {"format", 0, "NAME",
     COMMAND_DIFF | COMMAND_REPORT | COMMAND_HISTORY_SHOW | COMMAND_HISTORY_CHECK, TEXT, AT(format),
     CHOICES},
    {"output", 'o', "FILE", COMMAND_REPORT | COMMAND_HISTORY_SHOW | COMMAND_HISTORY_CHECK, TEXT,
     AT(output), "write here, not to standard output"},
    {"shards", 0, "N", COMMAND_REPORT, TEXT, AT(shards),
     "expect this many runs, and exit by their outcome"},
    {"output", 'o', "DIR", COMMAND_CHECK, TEXT, AT(output), "write each gate's result here"},
    {"arch", 0, "sm_XX", COMMAND_PTX, TEXT, AT(arch),
     "assemble for this (default: each file's target)"},
    {"against", 0, "OLD", COMMAND_KERNELS, TEXTS, AT(old_files),
     "compare with this older file (repeatable)"},
    {"arch", 0, "sm_XX", COMMAND_KERNELS, TEXTS, AT(arches),
     "only this one, which must be there (repeatable)"},
    {"against", 0, "OLD", COMMAND_EMULATE, TEXT, AT(against),
     "compare with this older build of the program"},
    {"gpu", 0, "MODEL", COMMAND_EMULATE, TEXT, AT(gpu),
     "the GPU to predict for (default: one that it was built for)"},
    {"instruction-limit", 0, "N", COMMAND_EMULATE, SETTING, 0, "run.instruction_limit",
     "sample blocks beyond this many (default 500000000)"},
    {"block-size", 0, "N", COMMAND_PTX, TEXT, AT(block_size),
     "threads, where the PTX does not say (default 256)"},
    {"samples", 0, "N", COMMAND_MONITOR, TEXT, AT(samples),
     "stop after this many ticks (default: never)"},
    {"interval", 0, "TIME", COMMAND_MONITOR, TEXT, AT(interval), "between ticks (default 1s)"},
    {"gpu", 0, "INDEX|UUID", COMMAND_MONITOR, TEXT, AT(gpu), "which GPU (default: CUDA's first)"},
    {"device", 0, "KIND", COMMAND_PROBE, TEXT, AT(device),
     "auto (default), cpu, cuda, metal, vulkan"},
    {"ctest-resources", 0, "FILE", COMMAND_PROBE, TEXT, AT(resources),
     "write a spec for ctest --resource-spec-file"},
    {"output", 'o', "FILE", COMMAND_CALIBRATE, TEXT, AT(output),
     "default: $XDG_CONFIG_HOME/myelin/hardware.toml"},
    {"summary", 0, NULL, COMMAND_PROBE, FLAG, AT(summary), "one line"},
    {"json", 0, NULL,
     JUDGING | COMMAND_CHECK | COMMAND_PTX | COMMAND_KERNELS | COMMAND_MONITOR | COMMAND_PROBE |
         COMMAND_CALIBRATE | COMMAND_BISECT | COMMAND_EMULATE,
     FLAG, AT(json), "print the result document alone"},
    {"name", 0, "NAME", COMMAND_CHECK, TEXT, AT(name), NULL},
    {"results", 0, "DIR", COMMAND_RUN | COMMAND_CHECK, TEXT, AT(results), NULL},
    {"cmake-build", 0, "DIR", COMMAND_RUN | COMMAND_CHECK | COMMAND_BUILD_STEP, TEXT, AT(build),
     NULL},
    {"cmake-config", 0, "+NAME", COMMAND_RUN | COMMAND_CHECK | COMMAND_BUILD_STEP, TEXT, AT(config),
     NULL},
    {"label", 0, "REGEX", COMMAND_ACTION, TEXT, AT(label), NULL},
    {"default-baseline", 0, "DIR", COMMAND_RUN, TEXT, AT(default_baseline), NULL},
    {"help", 'h', NULL, ~0U, FLAG, AT(help), "show this"},
};

enum { FIRST_LONG_CODE = 256 };

static bool apply(pool *memory, const option_spec *spec, const char *value, options *self,
                  fault *error)
{
    void *member = (char *)self + spec->offset;
    const char *flag = pool_format(memory, "--%s", spec->name);
    double number = 0;
    if (spec->value && !*value)
        return FAIL_IN(error, flag, "needs a value, and was given an empty one");
    if (!strings_have(STRINGS("filter", "json", "output"), spec->name))
        strings_append(memory, &self->repeatable,
                       STRINGS(flag, !spec->value                    ? NULL
                                     : text_is(spec->name, "define") ? mask_word(memory, value)
                                                                     : value));
    switch (spec->kind) {
    case FLAG:
        *(bool *)member = true;
        return true;
    case TEXT:
        *(const char **)member = value;
        return true;
    case TEXTS:
        PUSH(memory, *(strings *)member, value);
        return true;
    case MICROSECONDS:
        if (!myelin_parse_real(value, &number) || number < 0)
            return FAIL_IN(error, flag, "needs a number of microseconds, not '%s'", value);
        value = pool_format(memory, "%sus", value);
        break;
    case SETTING:
        break;
    }
    return section_set(memory, top_keys, &self->contract.overrides, spec->setting, value, flag,
                       error);
}

static bool refuse(pool *memory, command_bit command, const char *word, int code, fault *error)
{
    if (code == ':')
        return FAIL_IN(error, word, "needs a value");
    strings known = {0};
    for (size_t i = 0; i < COUNT(specs); i++)
        if ((specs[i].commands & command) && specs[i].help)
            PUSH(memory, known, pool_format(memory, "--%s", specs[i].name));
    const char *name = text_starts(word, "--") ? pool_slice(memory, word, strcspn(word, "="))
                                               : pool_format(memory, "-%c", optopt);
    if (strings_have(known, name))
        return FAIL_IN(error, name, "takes no value");
    return FAIL(error, "unknown option '%s'%s", name, suggestion(memory, name, known));
}

bool options_parse(pool *memory, command_bit command, int argc, char **argv, options *self,
                   fault *error)
{
    /* What follows the program's name is the program's own. */
    const char *letters = command & (COMMAND_RUN | COMMAND_EMULATE) ? "+:" : ":";
    LIST(struct option) table = {0};
    const option_spec *by_code[FIRST_LONG_CODE + COUNT(specs)] = {0};
    for (size_t i = 0; i < COUNT(specs); i++) {
        const option_spec *spec = &specs[i];
        if (!(spec->commands & command))
            continue;
        int code = spec->letter ? spec->letter : FIRST_LONG_CODE + (int)i;
        by_code[code] = spec;
        PUSH(
            memory, table,
            (struct option){spec->name, spec->value ? required_argument : no_argument, NULL, code});
        if (spec->letter)
            letters = pool_format(memory, "%s%c%s", letters, spec->letter, spec->value ? ":" : "");
    }
    strings_append(memory, &self->repeatable, STRINGS(program_invocation_name, argv[0]));
    optind = opterr = 0; /* as a command may parse those of several tests */
    for (int code, index = -1; (code = getopt_long(argc, argv, letters, table.at, &index)) != -1;
         index = -1) {
        if (!by_code[code])
            return refuse(memory, command, argv[optind - 1], code, error);
        /* getopt takes any abbreviation, which the next new option could make ambiguous. */
        const char *word = argv[optind - 1 - (optarg == argv[optind - 1])];
        if (index >= 0 && !text_starts(word + strlen("--"), by_code[code]->name))
            return refuse(memory, command, word, '?', error);
        if (!apply(memory, by_code[code], by_code[code]->value ? optarg : "true", self, error))
            return false;
    }
    for (int i = optind; i < argc; i++)
        PUSH(memory, self->operands, argv[i]);
    EACH (define, self->contract.defines)
        if (!strchr(*define, '=') || **define == '=')
            return FAIL_IN(error, "-D", "needs KEY=VALUE, not '%s'", *define);
    mask_note_values(self->contract.defines);
    if (command & (COMMAND_RUN | COMMAND_EMULATE) && self->operands.count)
        mask_note_values((strings){self->operands.at + 1, self->operands.count - 1, 0});
    return true;
}

static const char *help_of(pool *memory, command_bit command, const option_spec *spec)
{
    if (*spec->help)
        return spec->help;
    strings choices = text_is(spec->name, "harness")    ? driver_names(memory)
                      : command == COMMAND_HISTORY_SHOW ? trends_format_names(memory)
                                                        : report_format_names(memory);
    choices.at[0] = pool_format(memory, "%s (default)", choices.at[0]);
    return text_join(memory, choices, ", ");
}

void options_print_help(pool *memory, command_bit command)
{
    for (size_t i = 0; i < COUNT(specs); i++) {
        const option_spec *spec = &specs[i];
        if (!(spec->commands & command) || !spec->help)
            continue;
        int used = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
        used += printf("--%s %s", spec->name, spec->value ? spec->value : "");
        printf("%*s%s\n", used < 31 ? 31 - used : 1, "", help_of(memory, command, spec));
    }
}

bool options_value(pool *memory, const key *described, const char *text, setting *value,
                   fault *error)
{
    return setting_parse(memory, described, text ? text : described->fallback, (place){0}, value,
                         error);
}

contract *options_contract(pool *memory, const options *self, unsigned uses, fault *error)
{
    contract_request request = self->contract;
    request.uses = uses;
    setting enforce = {0}, strict = {0};
    if ((uses & USE_VERDICT) &&
        (!environment_switch(memory, "MYELIN_BENCH_ENFORCE_BUDGET", &enforce, error) ||
         !environment_switch(memory, "MYELIN_STRICT", &strict, error)))
        return NULL;
    /* Any one source makes a run strict, and none undoes that. */
    if (strict.on)
        request.overrides.strict = strict;
    if (!request.overrides.enforce.given)
        request.overrides.enforce = enforce;
    EACH (name, self->ignored)
        if (!contract_check_ignored(memory, *name, (place){"--ignore", 0, 0}, error))
            return NULL;
    contract *loaded = contract_load(memory, &request, error);
    if (!loaded || ((uses & USE_VERDICT) && !self->smoke && !self->list &&
                    !contract_load_profile(memory, loaded, error)))
        return NULL;
    strings_append(memory, &loaded->top.compare.ignore.list, self->ignored);
    return loaded;
}

const contract *options_gates(pool *memory, const options *given, fault *error)
{
    contract_request request = {.path = given->operands.at[0], .defines = given->contract.defines};
    const contract *terms = contract_load(memory, &request, error);
    if (!terms || terms->gates.count)
        return terms;
    fault_set(error, (place){request.path, 0, 0}, "has no gates, so there is nothing to check");
    return NULL;
}
