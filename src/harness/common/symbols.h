/* Vendor libraries are opened at run time and never linked. Each sits behind one struct of
 * function pointers, which a list of X(result, member, symbol, parameters) both declares and fills.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MYELIN_SYMBOL_MEMBER(result, member, symbol, parameters) result(*member) parameters;
#define MYELIN_SYMBOL_NAME(result, member, symbol, parameters) #symbol,

typedef struct {
    char text[256];
} myelin_reason;

/* The first of the null-terminated `names` that opens, or null. It is never closed: drivers start
 * threads that would outlive their code. */
void *myelin_open_library(const char *const *names, myelin_reason *why);

/* Fills `table`, a struct of as many function pointers as the null-terminated `symbols` has names.
 * False, naming the first, if any is missing; those are null. */
bool myelin_load_symbols(void *library, const char *const *symbols, void *table,
                         myelin_reason *why);
