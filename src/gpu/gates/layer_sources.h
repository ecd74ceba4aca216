/* Puts a gate's layers together with their kernels, from its `map`, `file`, `command` or `trace`.
 */
#pragma once

#include "gpu/gates/gate.h"
#include "gpu/gates/layers.h"

typedef enum { SOURCE_READ, SOURCE_FOUND_FAULT, SOURCE_GAVE_UP } source_reading;

source_reading layer_sources_read(gate_run *run, layers *model);

/* Sets `matched` to the layers of a key under `map` or `require`. It is a finding if any name that
 * the key stands for matches none. */
typedef LIST(layer *) layer_choice;
bool layer_sources_match(gate_run *run, const gate_entry *entry, const char *table, layers model,
                         const names *index, layer_choice *matched);
