#include "support.h"

#include "judge/compare.h"
#include "report/benchmark.h"
#include "report/formats.h"
#include "results/mask.h"
#include "util/json_scan.h"
#include "util/utf8.h"

bool check_refusal(const fault *error, const char *path)
{
    REQUIRE(text_starts(error->text, path) && error->text[error->cause]);
    return false;
}

buffer check_printing(pool *memory, const cJSON *object)
{
    char *text = json_print_line(memory, object);
    size_t offset = 0, size = strlen(text);
    const char *problem =
        json_scan(json_scanner_new(memory, NULL, 0), pool_copy(memory, text), size, &offset);
    if (problem)
        fprintf(stderr, "%s at %.60s\n", problem, text + offset);
    REQUIRE(!problem);
    return (buffer){text, size};
}

static const char *rendered(pool *memory, const report *shown,
                            void format(const report_target *, const report *))
{
    text_builder builder;
    format(&(report_target){memory, text_open(&builder), false}, shown);
    const char *text = text_close(memory, &builder);
    REQUIRE(strlen(text) == builder.size && utf8_repair(memory, text) == text);
    REQUIRE(!strpbrk(text, "\033\r"));
    return text;
}

void check_rendering(pool *memory, const report *shown)
{
    REQUIRE(!strstr(rendered(memory, shown, report_html), "<script"));
    REQUIRE(!strstr(rendered(memory, shown, report_junit), "<script"));
    REQUIRE(strlen(rendered(memory, shown, report_markdown)) < 65536);
    rendered(memory, shown, report_csv);
    rendered(memory, shown, report_outcome);
    strings lines = text_split(memory, rendered(memory, shown, report_text), "\n");
    EACH (line, lines)
        REQUIRE(!text_starts(*line + strspn(*line, " "), "::"));
    lines = text_split(memory, rendered(memory, shown, report_github), "\n");
    EACH (line, lines)
        REQUIRE(text_starts(*line, "::error ") || text_starts(*line, "::warning ") ||
                text_starts(*line, "::notice "));
}

static const comparison *compared(pool *memory, const run_result *old, const run_result *current)
{
    compare_request request = {.terms = contract_defaults(memory),
                               .name = "fuzzed",
                               .runs = {old, current},
                               .baseline.file = "old.json"};
    fault error;
    buffer text =
        check_printing(memory, masked(comparison_to_json(memory, compare_runs(memory, &request))));
    const cJSON *document = json_parse(memory, "c.json", text, &error);
    REQUIRE(document);
    const comparison *read = comparison_from_json(memory, document, "c.json", &error);
    REQUIRE(read);
    return read;
}

bool check_measurements(pool *memory, buffer input)
{
    static char other[] =
        "{\"schema_version\": 1, \"toolchain\": {\"flags\": [\"-O2\"]}, \"cases\": "
        "[{\"name\": \"a\", \"samples_us\": [1, 1, 1, 1, 1, 1, 1, 1]}]}";
    fault error;
    const run_result *run = manifest_load(memory, fuzz_file("in.json", input), &error);
    if (!run)
        return text_starts(error.text, "in.json") && check_refusal(&error, "in.json");
    REQUIRE(!comparison_count(compared(memory, run, run), VERDICT_FAIL));

    const run_result *old =
        manifest_load(memory, fuzz_file("old.json", (buffer){other, strlen(other)}), &error);
    report_part part = report_benchmark(memory, compared(memory, old, run));
    check_rendering(memory, &(report){.parts = {&part, 1, 1}});

    /* What `accept` stores has the same cases and medians. */
    if (!run->provenance && !run->is_foreign)
        return true;
    buffer text = check_printing(memory, manifest_to_json(memory, run));
    const run_result *again = manifest_load(memory, fuzz_file("again.json", text), &error);
    REQUIRE(again && again->cases.count == run->cases.count);
    size_t next = 0;
    EACH (read, run->cases) {
        if (read->ending != CASE_MEASURED)
            continue;
        const case_result *mapped = &again->cases.at[next++];
        REQUIRE(!case_times(read)->values.count ||
                case_times(mapped)->summary.median == case_times(read)->summary.median);
    }
    return true;
}
