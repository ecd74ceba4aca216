/* What a build says about itself under CMakeFiles/myelin; see cmake/MyelinRecords.cmake. A base may
 * come from any release, so these places and keys never change, and any key may be missing.
 *
 *   benchmarks/<name>  contract, define, program, target, word, mode, filter, exclude, label,
 *                      environment
 *   gates/<name>       contract, define, label
 *   borrowed/<name>    program, target
 *   project            product and archive ("<target> <file>"), module
 *
 * choices.txt, variables.txt and fetched.txt say how the build was configured.
 */
#pragma once

#include "results/record.h"

#define RECORDS "CMakeFiles/myelin"

/* Where own_build.c writes them instead. Its benchmarks have `harness` too, and it adds `source`.
 */
#define OWN_RECORDS "myelin-records"

/* The top of the checkout, if that is how the build is described; else null. */
const char *records_own_source(pool *memory, const char *build);

/* The file for `config` (which may be null) in a folder of records, or null if there is none. */
const char *records_file(pool *memory, const char *build, const char *folder, const char *config);

/* A null `record->memory` means that the build has no such record. */
bool records_load(pool *memory, const char *build, const char *kind, const char *name,
                  const char *config, cmake_record *record, fault *error);

/* `kind` is "benchmarks" or "gates". */
strings records_names(pool *memory, const char *build, const char *kind);

/* Empty for a build that has no benchmark. */
cmake_record records_project(pool *memory, const char *build, const char *config);

/* A program or a shared library, with its path as the build tool knows it. */
typedef struct {
    const char *target, *file;
} product;

typedef LIST(product) products;

/* `kind` is "product", or "archive" for the static libraries. */
products records_products(const cmake_record *project, const char *kind);

/* Null when `file` is none of them, under any name. */
const product *records_product_at(products all, const char *file);
