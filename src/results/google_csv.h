/* Google Benchmark's CSV, as the JSON that it would have written. */
#pragma once

#include "util/json.h"

/* Where the table starts, after the lines about the machine; or null if there is none. */
const char *google_csv_find(buffer text);

cJSON *google_csv_read(pool *memory, const char *path, buffer text, fault *error);
