#include "support.h"

#include "results/flags.h"

SUITE(flags);

static strings effective(const char *command)
{
    return flags_effective(mem, flags_split(mem, command),
                           (build_folders){"/my src", "/my src/build"});
}

Test(flags, keep_what_changes_code_and_no_paths)
{
    strings flags = effective("/usr/bin/cc -DDATA=\"\\\"/my src/data\\\"\" '-DOUT=/my src/build/o' "
                              "-Dlib_EXPORTS -I\"/my src\" -isystem /opt/x"
                              " -D A=1 -O2 -Wall -Wl,-z,now -Wl,-rpath,/x --param "
                              "max-unroll-times=2 -MD -MF x.d -o x.o -c '/my src/x.c'");
    cr_assert_str_eq(
        text_join(mem, flags, " "),
        "-DDATA=\"<source>/data\" -DOUT=<build>/o -DA=1 -O2 -Wl,-z,now --param=max-unroll-times=2");
}

Test(flags, the_digest_takes_the_last_option_and_the_weakest_file)
{
    flags_digest digest = {0};
    flags_digest_add(mem, &digest, effective("cc -O0 -O3 -DNDEBUG -mavx2 -flto -fno-lto"));
    cr_assert(text_is(digest.opt_level, "3") && !digest.assertions && !digest.lto);
    flags_digest_add(mem, &digest,
                     effective("nvcc --generate-code=arch=compute_90a,code=[sm_90a] -x cu"));
    cr_assert(text_is(digest.opt_level, "0") && digest.assertions);
    cr_assert_str_eq(text_join(mem, digest.features, " "), "avx2");
    cr_assert_str_eq(text_join(mem, digest.cuda_archs, " "), "sm_90a");
}
