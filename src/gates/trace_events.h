/* The events of a Chrome-format trace, one at a time, so that no tree of the whole is built. */
#pragma once

#include "util/json.h"

/* `event` is freed when the call returns. False means that the rest is not wanted. */
typedef bool trace_visitor(const cJSON *event, void *context);

/* `*devices` receives the trace's deviceProperties, or null. */
bool trace_visit(pool *memory, const char *path, trace_visitor *visit, void *context,
                 const cJSON **devices, fault *error);
