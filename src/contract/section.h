/* Fills a struct of settings from a YAML mapping, as a table of keys describes. */
#pragma once

#include "contract/setting.h"

typedef struct {
    pool *memory;
    const char *folder; /* the contract's */
    strings defines;    /* KEY=VALUE; the last one wins */
    bool in_use;        /* when false, values that hold ${KEY} are passed over */
    fault *error;
    bool is_literal; /* the file has no variables, so ${ is plain text */
} section_reader;

void section_defaults(pool *memory, const key *keys, void *section);

/* `title` names the mapping in messages. */
bool section_read(const section_reader *reader, const key *keys, const yaml_item *mapping,
                  const char *title, void *section);

/* Copies the settings that were given in `over`. */
void section_overlay(const key *keys, void *section, const void *over);

/* Sets the scalar at a dotted `path` from a flag or a variable, which `source` names. */
bool section_set(pool *memory, const key *keys, void *section, const char *path, const char *text,
                 const char *source, fault *error);

/* Reads one value, with ${KEY} substituted. */
bool section_value(const section_reader *reader, const key *described, const yaml_item *item,
                   setting *value);
