/* For scripts: a line for each result, with its outcome, its test's exit code and its title. */
#include "report/formats.h"

#include "report/escape.h"

void report_outcome(const report_target *to, const report *self)
{
    EACH (part, self->parts)
        fprintf(to->out, "%s\t%d\t%s\n", outcome_name(part->outcome),
                outcome_exit_code(part->effect),
                escape_plain(to->memory, report_title(to->memory, self, part)));
}
