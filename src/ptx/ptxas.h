/* The toolkit's assembler, which has the last word on validity and alone knows the resources. */
#pragma once

#include "ptx/module.h"

/* MYELIN_PTXAS, else the first on PATH or in CUDA_HOME or CUDA_PATH; null when there is none. */
const char *ptxas_find(pool *memory);

/* "13.0.88", or null. */
const char *ptxas_version(pool *memory, const char *ptxas);

typedef enum {
    PTXAS_ACCEPTED,
    PTXAS_REFUSED,
    PTXAS_UNABLE, /* it is too old for the file or the architecture, or it did not run */
} ptxas_verdict;

typedef struct {
    ptxas_verdict verdict;
    findings found;         /* its errors and warnings */
    const char *excuse;     /* why it was unable */
    const char *unresolved; /* an extern that made it assemble the file as relocatable code */
} ptxas_answer;

/* Fills in the functions' resources. `block_size` is for kernels that declare none. */
ptxas_answer ptxas_assemble(pool *memory, const char *ptxas, ptx_module *module, ptx_target arch,
                            double block_size);

/* Reads what `ptxas -v` printed. */
ptxas_answer ptxas_read_log(pool *memory, const char *log, bool succeeded, ptx_module *module);
