#include "support.h"

#include "gpu/ptx/ptxas.h"

SUITE(ptxas);

static ptx_module two_functions(void)
{
    char *text = pool_copy(mem, ".version 8.0 .target sm_90 .func f() {} .entry k() {}");
    return ptx_scan(mem, "k.ptx", (buffer){text, strlen(text)});
}

Test(ptxas, resources_are_read_by_label)
{
    ptx_module module = two_functions();
    ptxas_answer outcome =
        ptxas_read_log(mem,
                       "ptxas info    : Compiling entry function 'k' for 'sm_90'\nptxas info    : "
                       "Function properties for k\n"
                       "    16 bytes stack frame, 4 bytes spill stores, 8 bytes spill loads\nptxas "
                       "info    : Function properties for f\n"
                       "    0 bytes stack frame, 12 bytes spill stores, 0 bytes spill loads\nptxas "
                       "info    : Used 40 registers, 368 bytes cmem[0]\n",
                       true, &module);
    const ptx_function *f = &module.functions.at[0], *k = &module.functions.at[1];
    cr_assert(outcome.verdict == PTXAS_ACCEPTED && k->demand.registers == 40 &&
              k->demand.shared_bytes == 0 && isnan(k->demand.barriers));
    cr_assert(k->spill_store_bytes == 4 && k->spill_load_bytes == 8 && f->spill_store_bytes == 12 &&
              isnan(f->demand.registers));
}

Test(ptxas, an_old_assembler_is_not_bad_ptx)
{
    ptx_module module = two_functions();
    ptxas_answer outcome =
        ptxas_read_log(mem, "ptxas k.ptx, line 7; error   : Unknown symbol 'x'\n", false, &module);
    cr_assert(outcome.verdict == PTXAS_REFUSED && outcome.found.at[0].at.line == 7);
    strings logs =
        STRINGS("ptxas k.ptx, line 1; fatal   : Unsupported .version 9.9; current version is '9.0'",
                "ptxas fatal   : Value 'sm_130' is not defined for option 'gpu-name'", "Killed");
    EACH (log, logs)
        cr_assert_eq(ptxas_read_log(mem, *log, false, &module).verdict, PTXAS_UNABLE);
}
