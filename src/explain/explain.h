/* After a paired verdict, finds where the time went. Nothing here can change a verdict. */
#pragma once

#include "measure/program.h"
#include "results/comparison.h"

/* The first is the default. */
typedef enum { EXPLAIN_FAILED, EXPLAIN_ALWAYS, EXPLAIN_NEVER } explain_choice;

typedef struct {
    explain_choice choice;
    strings edited;                /* the paths of the files that the change touches, if known */
    void (*before_sampling)(void); /* may be null */
} explain_request;

/* Gives an explanation to each chosen row, even if that only says why there is none. */
void explain_cases(const explain_request *request, bench_program *current, comparison *compared);
