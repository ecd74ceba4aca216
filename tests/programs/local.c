/* A case with a name that is not ASCII, in a program that adopts the user's locale. */
#include <myelin.h>

#include <locale.h>
#include <stdio.h>

__attribute__((constructor)) static void adopt_locale(void)
{
    setlocale(LC_ALL, "");
}

MYELIN_BENCHMARK(größe, b)
{
    char shown[32];
    snprintf(shown, sizeof shown, "%g", myelin_real(b, "rate", 1));
    myelin_set_variant(b, shown);
    myelin_set_flops(b, 1.5);
    while (myelin_next(b))
        myelin_keep(shown);
}
