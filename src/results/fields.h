/* One table for each kind of record drives both writing it as JSON and reading it back. */
#pragma once

#include "util/json.h"

typedef enum { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES } answer;

static inline answer answer_of(bool truth)
{
    return truth ? ANSWER_YES : ANSWER_NO;
}

/* A double can't hold every 64-bit number. */
typedef struct {
    bool known;
    uint64_t value;
} whole;

typedef enum {
    AS_NUMBER,  /* double */
    AS_NUMBERS, /* doubles */
    AS_WHOLE,
    AS_TEXT,
    AS_TEXTS, /* strings */
    AS_TRUTH, /* bool */
    AS_ANSWER,
    AS_PLACE, /* as {file, line} */
    AS_JSON,
} field_type;

/* A table of these ends with a null key. */
typedef struct {
    const char *key;
    field_type type;
    size_t offset;
    bool optional; /* left out when unknown, and not written as null */
} field;

#define FIELD(key, type, record, member)                                                           \
    {                                                                                              \
        key, AS_##type, offsetof(record, member), false                                            \
    }
#define OPTIONAL_FIELD(key, type, record, member)                                                  \
    {                                                                                              \
        key, AS_##type, offsetof(record, member), true                                             \
    }

/* Returns `object`. */
cJSON *fields_write(cJSON *object, const field *fields, const void *record);

/* What is missing or of another type is unknown. Texts point into `object`, which may be null. */
void fields_read(pool *memory, const cJSON *object, const field *fields, void *record);
