/* A model's layers and the kernels that each runs, from any of the sources. */
#pragma once

#include "util/fault.h"
#include "util/files.h"
#include "util/names.h"

typedef struct {
    const char *name;
    double occupancy; /* NaN when unknown */
    place at;         /* where the mapping names it */
} layer_kernel;

typedef struct {
    const char *name;
    size_t count; /* its kernels; in a trace, the launches in one call */
    LIST(layer_kernel) kernels;
    const char *tensor;        /* the first that makes it a layer of a model's file, or null */
    size_t calls, empty_calls; /* in a trace */
} layer;

typedef LIST(layer) layers;

/* The list must not grow while the map is in use. */
NEVER_NULL names *layers_index(pool *memory, layers all);

/* The layers that `glob` could match. */
layers layers_candidates(const char *glob, layers all, const names *index);

bool layers_within_limit(size_t count, place at, fault *error);

/* Appends what "blocks.{0..27}.{attn,mlp}" stands for. */
bool layers_expand(pool *memory, const char *pattern, place at, strings *expanded, fault *error);

/* Each tensor's name less its last part, from a safetensors or GGUF file, an index, or a folder. */
bool layers_of_model(pool *memory, const char *path, layers *found, fault *error);

/* From {"layers": [{"name": ..., "kernels": [...]}]}. */
bool layers_of_json(pool *memory, const char *source, buffer text, layers *found, fault *error);

/* The ranges of a PyTorch trace, plain or gzipped, whose names match one of `globs`. A module's
 * range is named without its "nn.Module: ". */
bool layers_of_trace(pool *memory, const char *path, strings globs, layers *found, fault *error);

/* A glob may be written with that prefix all the same. */
NEVER_NULL const char *layers_range_name(const char *name);
