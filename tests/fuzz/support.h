/* What the fuzz targets share. Besides not crashing, a target holds its reader to REQUIRE()s. */
#pragma once

#include "report/model.h"
#include "util/json.h"
#include "util/text.h"

#include <string.h>

/* Each target defines this. It runs in an empty folder, and returns whether the reader took the
 * input. */
bool fuzz(pool *memory, buffer input);

/* Runs fuzz() with a pool of its own. */
bool fuzz_once(const void *bytes, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_violated(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_violated(const char *condition, const char *file, int line);

/* Returns `path`. */
const char *fuzz_file(const char *path, buffer content);

/* One end of a socket whose peer has sent `input` and will send no more. */
int fuzz_socket(pool *memory, buffer input);

/* The error names the file and a cause. Always false. */
bool check_refusal(const fault *error, const char *path);

/* The object prints as strict JSON. Returns the text. */
buffer check_printing(pool *memory, const cJSON *object);

/* Every format renders as UTF-8, with no markup or command that came from the input. */
void check_rendering(pool *memory, const report *shown);

/* A file of measurements compares with itself and with another, and survives being written. */
bool check_measurements(pool *memory, buffer input);
