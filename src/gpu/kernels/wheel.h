/* Reads the zip archive that a Python wheel is. */
#pragma once

#include "util/files.h"

typedef struct {
    const char *name; /* anyone's text, and never a path to write to */
    buffer packed;
    uint64_t size;
    uint32_t checksum;
    bool is_deflated;
} wheel_member;

typedef LIST(wheel_member) wheel_members;

#define WHEEL_MAGIC "PK\x03\x04"

/* Refuses one of more than 100,000 members or 32 GiB. */
bool wheel_list(pool *memory, buffer file, wheel_members *members, fault *error);

/* As many of its first bytes as fit, and zeros after them. */
void wheel_peek(const wheel_member *member, char *start, size_t size);

/* Writes no more than the size that the member declares. */
bool wheel_extract(const wheel_member *member, const char *path, fault *error);
