/* The toolkit's assembler, which has the last word on validity and alone knows the resources. */
#pragma once

#include "gpu/ptx/module.h"

/* "13.0.88", or null. */
const char *ptxas_version(pool *memory, const char *ptxas);

typedef enum {
    PTXAS_ACCEPTED,
    PTXAS_REFUSED,
    PTXAS_UNABLE, /* it is too old for the file or the architecture, or it did not run */
} ptxas_verdict;

typedef struct {
    ptxas_verdict verdict;
    diagnostics found; /* its errors and warnings */
    const char *why_unable;
    const char *unresolved; /* an extern that made it assemble the file as relocatable code */
} ptxas_answer;

/* Writes a cubin, which is relocatable if that is asked for or the file has externs. */
ptxas_answer ptxas_build(pool *memory, const char *ptxas, ptx_module *module, const char *arch,
                         const char *output, bool relocatable);

/* Links the files, and gives the kernels that were unlinked their final resources. */
bool ptxas_link(pool *memory, const char *ptxas, ptx_modules modules, ptx_target arch,
                fault *error);

/* Fills in the functions' resources. `block_size` is for kernels that declare none. */
ptxas_answer ptxas_assemble(pool *memory, const char *ptxas, ptx_module *module, ptx_target arch,
                            double block_size);

/* Reads what `ptxas -v` printed. */
ptxas_answer ptxas_read_log(pool *memory, const char *log, bool succeeded, ptx_module *module);
