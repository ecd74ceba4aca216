#include "report/formats.h"

#include "report/escape.h"

#include <math.h>

void report_cdash(const report_target *to, const comparison *compared)
{
    EACH (row, compared->cases)
        if (!isnan(row->side[NEW].median))
            fprintf(to->out,
                    "<CTestMeasurement type=\"numeric/double\" name=\"%s "
                    "median_us\">%.9g</CTestMeasurement>\n",
                    escape_xml(to->memory, row->name), row->side[NEW].median);
    EACH (row, compared->metrics)
        if (!isnan(row->side[NEW].median))
            fprintf(to->out,
                    "<CTestMeasurement type=\"numeric/double\" name=\"%s "
                    "%s\">%.15g</CTestMeasurement>\n",
                    escape_xml(to->memory, row->name), escape_xml(to->memory, row->of.name),
                    row->side[NEW].median);
}
