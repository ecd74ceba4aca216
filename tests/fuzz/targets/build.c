/* The lines that describe a build or a host: CMakeCache.txt, compile commands and /proc. */
#include "support.h"

#include "os/cpu.h"
#include "os/host.h"
#include "project/cache.h"
#include "results/flags.h"
#include "results/mask.h"

bool fuzz(pool *memory, buffer input)
{
    fault error;
    cmake_cache cache;
    fuzz_file("CMakeCache.txt", input);
    REQUIRE(cache_load(memory, ".", &cache, &error));
    EACH (entry, cache) {
        const char *argument =
            cache_argument(memory, entry, (tree_pair){"/s", "/s/b"}, (tree_pair){"/t", "/u"});
        REQUIRE(!argument || text_starts(argument, "-D"));
    }
    strings flags = flags_effective(memory, flags_split(memory, input.bytes),
                                    (build_folders){"/source", "/source/build"});
    EACH (flag, flags)
        REQUIRE(!strstr(*flag, "/source"));
    flags_digest_add(memory, &(flags_digest){0}, flags);
    mask_text(memory, (mask_identity){"/home/dev", "dev"}, input.bytes);
    cpuinfo_model(memory, input.bytes);
    cpu_times_parse(input.bytes);
    return cache.count > 0;
}
