/* What identifies this machine in a manifest. */
#pragma once

#include "util/pool.h"

typedef struct {
    const char *arch;           /* "x86_64", "aarch64" */
    const char *os;             /* "linux" */
    const char *model, *cpu_id; /* null when unknown */
} host_identity;

host_identity host_identify(pool *memory);

/* The CPU's name in the text of /proc/cpuinfo, or null. */
const char *cpuinfo_model(pool *memory, const char *cpuinfo);

/* Likewise its family and model, as numbers. One name can cover several generations. */
const char *cpuinfo_id(pool *memory, const char *cpuinfo);

/* The value on the first line of the form "key : value", or null. */
const char *proc_field(pool *memory, const char *text, const char *key);

/* Now, as RFC 3339 in UTC with milliseconds. */
NEVER_NULL const char *host_timestamp(pool *memory);

/* The days between two such times; NaN if either is null or of another form. */
double host_days_between(const char *earlier, const char *later);
