#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint64_t integer_work(uint64_t value); /* a dependent chain, about 20 us */
uint64_t branchy_work(uint64_t value); /* a hundred small sorts */
uint64_t *memory_input(void);
uint64_t memory_work(const uint64_t *words); /* a pass over 16 MiB */

#ifdef __cplusplus
}
#endif
