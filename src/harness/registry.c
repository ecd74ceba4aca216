#include "harness/registry.h"

#include "harness/memory.h"

#include <stdlib.h>
#include <string.h>

static struct myelin_case_ *cases;
static size_t case_count;

void myelin_register_(const struct myelin_case_ *definition)
{
    cases = myelin_resize(cases, (case_count + 1) * sizeof *cases);
    cases[case_count++] = *definition;
}

static int by_place(const void *left, const void *right)
{
    const struct myelin_case_ *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    if (!order)
        order = a->line - b->line;
    return order ? order : strcmp(a->name, b->name);
}

const struct myelin_case_ *myelin_cases(size_t *count)
{
    if (case_count)
        qsort(cases, case_count, sizeof *cases, by_place);
    *count = case_count;
    return cases;
}
