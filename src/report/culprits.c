#include "report/culprits.h"

#include "report/causes.h"
#include "report/rows.h"
#include "results/document.h"
#include "util/text.h"

#include <math.h>

static const char *subject_of(const bisection *self, const char *commit)
{
    fault none;
    const char *subject =
        git_text(self->git->memory, self->git->top,
                 STRINGS("log", "-1", "--no-show-signature", "--format=%s", commit, "--"), &none);
    return subject ? subject : "";
}

static strings briefs(pool *memory, strings commits)
{
    strings all = {0};
    EACH (commit, commits)
        PUSH(memory, all, pool_format(memory, "%.12s", *commit));
    return all;
}

static remark labelled(const char *label, const char *text)
{
    return (remark){REMARK_NOTE, label, STANDING_NOT_COMPARED, .text = text};
}

static const char *title_of(pool *memory, const bisection *self, const bisect_finding *found)
{
    const char *last = found->commits.at[found->commits.count - 1];
    if (found->kind == FOUND_CULPRIT)
        return pool_format(memory, "%.12s did it: %s", last, subject_of(self, last));
    if (found->kind == FOUND_RANGE)
        return pool_format(memory, "One of the %zu commits %.12s..%.12s did it: %s",
                           found->commits.count, found->before, last,
                           text_some(memory, briefs(memory, found->commits), 6));
    return pool_format(memory, "It drifted in %.12s..%.12s, where no commit adds %g%% by itself",
                       found->before, last, 100 * self->least);
}

static report_section finding_section(pool *memory, const bisection *self,
                                      const bisect_finding *found)
{
    const compared_case *row = found->row;
    report_section made = {found->kind == FOUND_CULPRIT ? STANDING_FAILED : STANDING_WARNING,
                           title_of(memory, self, found),
                           .summary =
                               pool_format(memory, "%s/%s: %s", found->benchmark, found->case_name,
                                           row_change(memory, found->change))};
    if (row && isfinite(row->high))
        made.summary = pool_format(memory, "%s (%s to %s)", made.summary,
                                   row_change(memory, row->low), row_change(memory, row->high));
    remark explained = {0};
    if (row)
        causes_add(memory, &explained, row);
    EACH (line, explained.causes)
        PUSH(memory, made.remarks, labelled("why", *line));
    if (found->reason)
        PUSH(memory, made.remarks, labelled("No run can tell which", found->reason));
    return made;
}

static report_section no_slowdown_section(pool *memory, const bisection *self)
{
    strings faster = {0}, undecided = {0};
    EACH (compared, self->ends) {
        EACH (row, (*compared)->cases) {
            const char *line = pool_format(memory, "%s/%s (%s)", (*compared)->benchmark, row->name,
                                           row_change(memory, row->relative_delta));
            if (row->is_faster)
                PUSH(memory, faster, line);
            else if (row->verdict == VERDICT_NOISY || row->verdict == VERDICT_INSUFFICIENT)
                PUSH(memory, undecided, line);
        }
    }
    report_section made = {
        STANDING_NOT_COMPARED,
        .title = pool_format(
            memory, "%s: no case is slower by %g%% beyond doubt, so there is no commit to find.",
            faster.count ? "The newer end is faster" : "The two ends do not differ",
            100 * self->least)};
    if (faster.count)
        PUSH(memory, made.remarks, labelled("faster", text_some(memory, faster, 8)));
    if (undecided.count)
        PUSH(memory, made.remarks,
             labelled("undecided, which a longer run.time_limit may settle",
                      text_some(memory, undecided, 8)));
    return made;
}

void culprits_text(const report_target *to, const bisection *self)
{
    pool *memory = to->memory;
    report_document shown = {0};
    for (bisect_kind kind = FOUND_CULPRIT; kind <= FOUND_DRIFT; kind++)
        EACH (found, self->found)
            if (found->kind == kind)
                PUSH(memory, shown.sections, finding_section(memory, self, found));
    if (!self->found.count)
        PUSH(memory, shown.sections, no_slowdown_section(memory, self));
    if (self->broken.count)
        PUSH(memory, shown.remarks,
             (remark){REMARK_NOTE,
                      .text = pool_format(memory, "stepped around what does not build: %s",
                                          text_some(memory, briefs(memory, self->broken), 8))});
    EACH (warning, self->warnings)
        PUSH(memory, shown.remarks, (remark){REMARK_WARNING, .text = *warning});
    render_text(to, &shown);
}

static cJSON *put_case(cJSON *list, const char *benchmark, const char *name, double change)
{
    cJSON *row = json_put_object(list, NULL);
    json_put_text(row, "benchmark", benchmark);
    json_put_text(row, "case", name);
    json_put_number(row, "relative_delta", change);
    return row;
}

void culprits_json(const report_target *to, const bisection *self)
{
    cJSON *document = document_new(to->memory), *ends = json_put_array(document, "ends"),
          *lists[] = {json_put_array(document, "culprits"), json_put_array(document, "ranges"),
                      json_put_array(document, "drifts")};
    EACH (found, self->found) {
        cJSON *row =
            put_case(lists[found->kind], found->benchmark, found->case_name, found->change);
        json_put_text(row, "previous_commit", found->before);
        if (found->kind == FOUND_CULPRIT)
            json_put_text(row, "commit", found->commits.at[0]);
        else
            json_put(row, "commits", json_new_strings(found->commits));
        if (found->reason)
            json_put_text(row, "reason", found->reason);
        if (found->row)
            explanation_write(row, found->row->explanation);
    }
    EACH (compared, self->ends)
        EACH (row, (*compared)->cases)
            json_put_text(put_case(ends, (*compared)->benchmark, row->name, row->relative_delta),
                          "class", verdict_name(row->verdict));
    json_put_bool(document, "slower", self->found.count > 0);
    json_put(document, "broken", json_new_strings(self->broken));
    json_put(document, "warnings", json_new_strings(self->warnings));
    fputs(json_print(to->memory, document), to->out);
}
