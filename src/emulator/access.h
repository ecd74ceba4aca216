/* Loads, stores, atomics and asynchronous copies. */
#pragma once

#include "emulator/traffic.h"

/* Each lane's address in the nth operand, which is the instruction's `which`th address. */
void access_addresses(const machine *self, const instruction *at, unsigned group, unsigned which,
                      uint64_t *addresses);

/* Checks and counts an access, and finds each lane's bytes. False if it has ended the launch. */
bool access_reach(machine *self, instruction *at, warp_access how, uint64_t *addresses,
                  uint8_t **where);

/* The same for one lane's read at a generic address, which is not counted. Null if it has ended the
 * launch. */
const uint8_t *access_peek(machine *self, instruction *at, unsigned lane, uint64_t address,
                           unsigned size);
