#include "project/code.h"

#include "util/contents.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

bool code_is_cmake(const char *path)
{
    return any_glob_matches(STRINGS("CMakeLists.txt", "*.cmake", "CMake*Presets.json"),
                            path_name(path));
}

bool code_is_compiled(const char *path)
{
    return any_glob_matches(STRINGS("*.c", "*.cc", "*.cpp", "*.cxx", "*.cu"), path);
}

bool code_is_binary(const char *path)
{
    return contents_start_with(path, "\177ELF");
}

bool code_is(const char *path)
{
    strings endings =
        STRINGS(".c", ".h", ".C", ".H", ".cc", ".hh", ".cpp", ".hpp", ".cxx", ".hxx", ".c++",
                ".h++", ".ipp", ".tpp", ".tcc", ".inl", ".inc", ".def", ".ixx", ".cppm", ".cu",
                ".cuh", ".s", ".S", ".asm", ".f", ".F", ".f90", ".F90", ".rs", ".go", ".ispc", ".o",
                ".a", ".so", ".ptx", ".cubin", ".fatbin", ".cl", ".spv", ".glsl", ".comp", ".wasm",
                ".jar", ".sh", ".bash", ".py", ".pl", ".pm", ".rb", ".lua", ".js", ".mjs", ".tcl",
                ".awk", ".sed", ".R", ".jl", ".mk");
    return strings_have(endings, strrchr(path_name(path), '.')) || code_is_cmake(path) ||
           code_is_binary(path) || contents_start_with(path, "#!");
}

bool code_is_myelin(const char *path)
{
    return any_glob_matches(
               STRINGS("myelin", "myelin.h", "libmyelin_*.a", "Myelin*.cmake", "*.myelin.json"),
               path_name(path)) ||
           strstr(path, "/CMakeFiles/myelin/");
}
