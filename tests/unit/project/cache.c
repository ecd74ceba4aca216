#include "support.h"

#include "project/cache.h"
#include "util/paths.h"

#include <unistd.h>

SUITE(cache);

Test(cache, paths_move_to_the_base_unless_they_are_shared_inputs)
{
    const char *top = path_real(mem, ".");
    put_file("s/cmake/tools.cmake", "");
    put_file("s/b/base/s/cmake/tools.cmake", "");
    put_file("s/untracked/x", "");
    put_file("s/b/deps/FooConfig.cmake", "");
    static const char *const cases[][2] = {
        {"CMAKE_RUNTIME_OUTPUT_DIRECTORY:PATH=@/s/b/bin", "@/s/b/base/b/bin"},
        {"CMAKE_LIBRARY_OUTPUT_DIRECTORY:PATH=@/s/untracked", "@/s/b/base/s/untracked"},
        {"LIBRARY_OUTPUT_PATH:PATH=/elsewhere", "@/s/b/base/b/LIBRARY_OUTPUT_PATH"},
        {"CMAKE_TOOLCHAIN_FILE:FILEPATH=@/s/cmake/tools.cmake", "@/s/b/base/s/cmake/tools.cmake"},
        {"CMAKE_PREFIX_PATH:STRING=@/s/untracked;@/s/b/deps", "@/s/untracked;@/s/b/deps"},
        {"DATABASE:FILEPATH=@/s/untracked/x", "@/s/b/base/s/untracked/x"},
        {"Foo_DIR:PATH=@/s/b/deps", "@/s/b/deps"},
        {"CMAKE_C_FLAGS:STRING='-I@/s/include -I@/s2 '", "-I@/s/b/base/s/include -I@/s2 "},
    };
    tree_pair from = {path_join(mem, top, "s"), path_join(mem, top, "s/b")},
              to = {path_join(mem, top, "s/b/base/s"), path_join(mem, top, "s/b/base/b")};
    for (size_t i = 0; i < COUNT(cases); i++) {
        cmake_cache cache;
        put_file("CMakeCache.txt",
                 pool_format(mem, "//a: b=c\n%s\n", text_replace(mem, cases[i][0], "@", top)));
        assert_ok(cache_load(mem, ".", &cache, &err));
        const char *argument = cache_argument(mem, cache.at, from, to);
        const char *value = text_replace(mem, strchr(argument, '=') + 1, top, "@");
        cr_assert(cache.count == 1 && text_is(value, cases[i][1]), "%s became %s", cases[i][0],
                  value);
    }
}
