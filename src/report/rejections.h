/* Says why a comparison was refused, and what differs. */
#pragma once

#include "report/model.h"

void remark_on_rejections(pool *memory, report_part *part, const comparison *compared);

/* Both values of each field, and for flags the words that came and went. */
strings describe_differences(pool *memory, differences fields);
