/* A history for other programs: its findings as JSON, and its values as CSV. */
#include "report/trends.h"

#include "report/escape.h"
#include "report/trend_plot.h"
#include "results/document.h"

static cJSON *put_change(cJSON *object, const history *all, const trend *self,
                         const trend_change *found)
{
    json_put_text(object, "commit", trend_commit(all, self, found->after)->id);
    json_put_text(object, "previous_commit", trend_commit(all, self, found->before)->id);
    json_put_number(object, "relative_delta", found->change);
    json_put_number(object, "from", found->from);
    json_put_number(object, "to", found->to);
    return object;
}

static void put_trend(cJSON *object, const history *all, const trend *self)
{
    json_put_text(object, "name", self->name);
    json_put_text(object, "benchmark", self->benchmark);
    json_put_text(object, "case", self->case_name);
    json_put_text(object, "metric", self->of.name);
    json_put_text(object, "unit", self->of.unit);
    json_put_text(object, "better", self->of.higher_is_better ? "higher" : "lower");
    json_put_text(object, "machine", self->machine);
    json_put_text(object, "configuration", self->configuration);
    json_put_number(object, "points", (double)self->points.count);
    json_put_number(object, "latest", self->points.at[self->points.count - 1].value);
    cJSON *steps = json_put_array(object, "steps");
    EACH (step, self->steps)
        put_change(json_put_object(steps, NULL), all, self, step);
    json_put(object, "drift",
             self->drift.change != 0 ? put_change(cJSON_CreateObject(), all, self, &self->drift)
                                     : cJSON_CreateNull());
}

void trends_json(const report_target *to, const history *self)
{
    cJSON *document = document_new(to->memory), *listed = json_put_array(document, "series");
    EACH (each, self->trends)
        put_trend(json_put_object(listed, NULL), self, *each);
    json_put(document, "warnings", json_new_strings(self->warnings));
    fputs(json_print(to->memory, document), to->out);
}

void trends_csv(const report_target *to, const history *self)
{
    pool *memory = to->memory;
    const char **commits = pool_alloc(memory, self->commits.count, sizeof *commits);
    EACH (commit, self->commits)
        commits[commit - self->commits.at] =
            pool_format(memory, "%s,%s", escape_csv(memory, commit->id),
                        escape_csv(memory, commit->date ? commit->date : ""));
    fputs("commit,date,case,machine,better,value\n", to->out);
    EACH (each, self->trends) {
        const trend *shown = *each;
        const char *where = shown->machine ? shown->machine : "";
        if (shown->configuration)
            where = pool_format(memory, "%s%s%s", where, *where ? " " : "", shown->configuration);
        const char *name = escape_csv(memory, shown->name), *machine = escape_csv(memory, where);
        EACH (point, shown->points)
            fprintf(to->out, "%s,%s,%s,%s,%.15g\n", commits[point->commit], name, machine,
                    shown->of.higher_is_better ? "higher" : "lower", point->value);
    }
}
