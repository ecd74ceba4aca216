/* Says why a comparison was refused or is in doubt, and what differs. */
#pragma once

#include "report/model.h"

void remark_on_rejections(pool *memory, report_part *part, const comparison *compared);

/* Each with the line that settles it. */
void remark_on_doubts(pool *memory, report_remarks *remarks, doubts found);

/* Both values of each field, and for flags the words that came and went. */
strings describe_differences(pool *memory, differences fields);
