/* Puts a function with work of its own in front of one function of each library, by the linker's
 * --wrap. explain.bash sets that work in two ways: it writes a number over MARK in the machine
 * code, which is an edit, or into a file beside the program, which is input. */
#include "../../programs/chain.h"

#include <errno.h>
#include <stdio.h>

#define MARK 0x5a17c0de

static int input_steps;

__attribute__((constructor)) static void read_input(void)
{
    char path[4096];
    snprintf(path, sizeof path, "%s.input", program_invocation_name);
    FILE *in = fopen(path, "r");
    if (!in)
        return;
    if (fread(&input_steps, sizeof input_steps, 1, in) != 1)
        input_steps = 0;
    fclose(in);
}

/* All of the wrapped functions take and return whole numbers or pointers. */
#define WORDS long a, long b, long c, long d, long e, long f, long g
#define WRAP(name)                                                                                 \
    long real_##name(WORDS) __asm__("__real_" #name);                                              \
    long wrap_##name(WORDS) __asm__("__wrap_" #name);                                              \
    long wrap_##name(WORDS)                                                                        \
    {                                                                                              \
        volatile int steps = MARK;                                                                 \
        uint64_t value = chain((uint64_t)a, steps + input_steps);                                  \
        __asm__ volatile("" : : "r"(value));                                                       \
        return real_##name(a, b, c, d, e, f, g);                                                   \
    }

WRAP(BZ2_decompress)
WRAP(XML_Parse)
WRAP(luaY_parser)
WRAP(luaV_execute)
WRAP(LZ4_compress_default)
WRAP(LZ4_decompress_safe)
WRAP(pcre2_match_8)
WRAP(sqlite3_prepare_v2)
WRAP(sqlite3_step)
WRAP(yaml_parser_load)
WRAP(_tr_flush_block)
WRAP(inflate)
WRAP(ZSTD_compressCCtx)
WRAP(ZSTD_decompressDCtx)
