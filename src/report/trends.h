/* The formats of a history. */
#pragma once

#include "history/trend.h"
#include "report/formats.h"

typedef void trends_format(const report_target *to, const history *self);

/* The first is the default. The first three render a document. */
#define TRENDS_FORMATS(X) X(text) X(markdown) X(html) X(json) X(csv)

#define DECLARE_TRENDS_FORMAT(name) trends_format trends_##name;
TRENDS_FORMATS(DECLARE_TRENDS_FORMAT)

strings trends_format_names(pool *memory);

/* A null `name` means the default. */
trends_format *trends_format_named(pool *memory, const char *name, fault *error);
