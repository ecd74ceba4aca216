/* One typed value, from a contract, a flag or the environment, and the key that describes it. */
#pragma once

#include "util/yaml.h"

#include <stdint.h>

typedef struct {
    bool given; /* false for a default */
    place at;
    bool on;               /* SWITCH */
    uint64_t whole;        /* WHOLE, and a CHOICE's index */
    double number;         /* FRACTION; TIME in microseconds; SIZE in bytes; a RANGE's low end */
    double high;           /* a RANGE's high end */
    const char *text;      /* TEXT; PATH, already joined to the contract's folder */
    strings list;          /* TEXTS, COMMAND */
    const yaml_item *item; /* as typed; all there is of a TABLE or of ENTRIES */
} setting;

typedef enum {
    KEY_SWITCH,
    KEY_WHOLE,
    KEY_FRACTION,
    KEY_TIME,
    KEY_CEILING, /* a time above zero, or the word "bytes", which sets `on` */
    KEY_SIZE,
    KEY_NUMBER,
    KEY_AMOUNT, /* either of those two */
    KEY_RANGE,
    KEY_COMMAND, /* a list whose items are never split */
    KEY_CHOICE,
    KEY_TEXT,
    KEY_PATH,
    KEY_TEXTS,
    KEY_SECTION,     /* a struct of settings, described by `keys` */
    KEY_ENTRIES,     /* a list of mappings */
    KEY_ONE_OR_MORE, /* the same, where one mapping stands for a list of one */
    KEY_TABLE,       /* a mapping whose keys the user chooses */
} key_kind;

/* A table of these ends with a null name. */
typedef struct key {
    const char *name;
    key_kind kind;
    size_t offset;
    const char *fallback;       /* the default, as a user would type it */
    const char *const *choices; /* null-terminated */
    uint64_t least, most;       /* bounds of a WHOLE; `least` 1 makes a TIME or FRACTION positive */
    const struct key *keys;
    bool required;
    /* Which change asks less of the code. A list is raised by a new item, and a cap loosens by
     * being set or lowered. */
    enum { NEVER, WHEN_RAISED, WHEN_LOWERED, WHEN_CHANGED, WHEN_CAPPED } loosens;
} key;

/* The first three members of a key that describes `type.member`. */
#define KEY(type, member, of_kind)                                                                 \
    .name = #member, .kind = (of_kind), .offset = offsetof(type, member)

/* Parses `text` as the scalar that `described` asks for. */
bool setting_parse(pool *memory, const key *described, const char *text, place at, setting *value,
                   fault *error);
