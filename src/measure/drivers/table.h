/* The harnesses that myelin ships. The table is in cmake/MyelinHarnesses.cmake, so that
 * myelin_add_benchmark() knows the same ones. */
#pragma once

#include "measure/drivers/driver.h"

/* The first is the default. */
strings driver_names(pool *memory);

/* A null `name` means the default. */
const driver *driver_named(pool *memory, const char *name, fault *error);
