#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SIZE = 8192 };

size_t work_copy(const uint8_t *in);
size_t work_with_scratch(const uint8_t *in);
size_t work_hash(const uint8_t *in);
size_t work_pack(const uint8_t *in); /* returns the packed size */
size_t work_sum(const uint8_t *in);
size_t work_sum_scalar(const uint8_t *in);
