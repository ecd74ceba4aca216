/* Reads the functions of a kernel. */
#pragma once

#include "emulator/kernel.h"

kernel_code *kernel_load(module *home, const char *symbol, fault *error);

/* Reads the function if this is its first use. */
routine *kernel_routine(kernel_code *self, const module_symbol *function, fault *error);
