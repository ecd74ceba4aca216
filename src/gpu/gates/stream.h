/* NDJSON from a gate's file or command, a line at a time, in constant memory. */
#pragma once

#include "gpu/gates/gate.h"
#include "util/json_scan.h"

typedef struct {
    strings command; /* used when the gate has no `file` */
    json_field *fields;
    size_t field_count;
    /* Called for each line that is one valid object, with `fields` filled in. */
    void (*on_line)(gate_run *run, place at, void *context);
    void *context;
} stream_request;

typedef struct {
    const char *name; /* of the file or the command, for messages */
    size_t lines;
    bool whole; /* it was read to its end, and a command succeeded */
} stream_summary;

/* Bad lines and a source that fails become findings. Fails only on a line past the limit. */
bool stream_read(gate_run *run, const stream_request *request, stream_summary *summary);
