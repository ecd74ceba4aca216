/* In place of libFuzzer: runs each file of a folder, whole and cut short. */
#include "support.h"

#include "util/folders.h"
#include "util/paths.h"

enum { CUTS = 40 };

int main(int argc, char **argv)
{
    pool *memory = pool_new();
    REQUIRE(argc == 2 && path_real(memory, argv[1]));
    strings paths = folder_list(memory, path_real(memory, argv[1]), "");
    size_t taken = 0;
    EACH (path, paths) {
        buffer content;
        fault error;
        fprintf(stderr, "%s\n", path_name(*path));
        REQUIRE(file_read(memory, *path, MIB, &content, &error));
        taken += fuzz_once(content.bytes, content.size);
        for (size_t cut = 0; cut < CUTS; cut++)
            fuzz_once(content.bytes, content.size * cut / CUTS);
    }
    /* A corpus that is refused outright would reach none of the reader. */
    REQUIRE(taken > 0);
    pool_free(memory);
    return 0;
}
