/* Decides which objects of a donor are just what a commit would compile. */
#pragma once

#include "project/donor.h"

/* Offers those that go into `file`. Counts in `lacking` the ones that the commit has neither made
 * nor been offered. */
bool fitting_offer(donor *self, const char *file, size_t *lacking, fault *error);
