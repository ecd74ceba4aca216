/* One YAML document as a tree, with aliases and `<<` resolved and every node's place kept. */
#pragma once

#include "util/files.h"

typedef struct yaml_item yaml_item;

typedef struct {
    const yaml_item *key; /* null in a sequence, and a scalar in a mapping */
    const yaml_item *value;
} yaml_member;

struct yaml_item {
    enum { ITEM_NULL, ITEM_SCALAR, ITEM_SEQUENCE, ITEM_MAPPING } kind;
    place at;
    const char *text; /* of a scalar or a null */
    LIST(yaml_member) members;
    size_t weight, height; /* with aliases expanded */
};

const yaml_item *yaml_load(pool *memory, const char *path, fault *error);

/* The value of `key` in a mapping, or null. */
const yaml_item *yaml_get(const yaml_item *mapping, const char *key);
