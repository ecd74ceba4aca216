#include "plan/budgets.h"

#include "util/text.h"

#include <math.h>
#include <string.h>

/* With a budget that four units in five keep to in either direction, nine in ten are within it, and
 * an unchanged case passes after a dozen or so. */
#define HELD_SHARE 0.8
#define STEP 0.005
#define LEAST 0.01

static double tightest(pool *memory, pair_estimates units)
{
    doubles sizes = {0};
    EACH (unit, units)
        PUSH(memory, sizes, fabs(unit->typical));
    myelin_sort(sizes.at, sizes.count);
    double size = sizes.at[(size_t)ceil(HELD_SHARE * (double)(sizes.count - 1))];
    return fmax(LEAST, ceil(expm1(size) / STEP) * STEP);
}

/* JSON's strings are YAML's too. */
static const char *quoted(pool *memory, const char *text)
{
    return json_print_line(memory, json_own(memory, json_new_text(text)));
}

static void print_case(pool *memory, FILE *out, const program_case *old,
                       const program_case *current)
{
    const conditions *how = &current->result.how;
    const char *name = quoted(memory, current->which.name);
    pair_estimates units = series_pairs(memory, case_times(&old->result),
                                        case_times(&current->result), how->first_layout.value);
    if (!units.count) {
        const char *why = current->result.reason ? current->result.reason : "it was not measured";
        fprintf(out, "  # %s has none: %s\n", name, quoted(memory, why));
        return;
    }
    fprintf(out, "  %s: {budget: {relative: %g%%}} # from %zu %s", name,
            100 * tightest(memory, units), units.count,
            how->first_layout.known ? "link layouts" : "pairs of one link layout");
    if (how->not_relinked)
        fprintf(out, ": %s", quoted(memory, how->not_relinked));
    fputc('\n', out);
}

const char *budgets_find(const benchmark_request *request, const side *today, fault *error)
{
    pool *memory = request->memory;
    side copy;
    if (!side_open_today(request, today, &copy, error) ||
        !experiment_run(request, (experiment){{&copy, today}, FOR_A_SURVEY, .cases = 1}, error))
        return NULL;
    const bench_program *program = today->program;
    text_builder text;
    FILE *out = text_open(&text);
    fprintf(out, "--- # %s\nversion: 1\ncases:\n", request->name);
    for (size_t i = 0; i < program->cases.count && i < copy.program->cases.count; i++)
        print_case(memory, out, &copy.program->cases.at[i], &program->cases.at[i]);
    return text_close(memory, &text);
}
