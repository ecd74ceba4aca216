#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint64_t work(uint64_t value, int64_t steps);
uint64_t scan(uint64_t value);
uint64_t nap(uint64_t value);
uint64_t delegate(uint64_t value); /* to a thread */

#ifdef __cplusplus
}
#endif
