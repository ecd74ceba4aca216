/* What identifies this machine in a manifest. */
#pragma once

#include "util/pool.h"

typedef struct {
    const char *arch;  /* "x86_64", "aarch64" */
    const char *os;    /* "linux" */
    const char *model; /* null when unknown */
} host_identity;

host_identity host_identify(pool *memory);

/* The CPU's name in the text of /proc/cpuinfo, or null. */
const char *cpuinfo_model(pool *memory, const char *cpuinfo);

/* The value on the first line of the form "key : value", or null. */
const char *proc_field(pool *memory, const char *text, const char *key);

/* Now, as RFC 3339 in UTC with milliseconds. */
NEVER_NULL const char *host_timestamp(pool *memory);
