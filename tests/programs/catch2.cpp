// A Catch2 program, for version 2 or 3. A copy of it named `new` parses four times as slowly.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
// This brings in all of Catch2's source, which the linter can do without.
#ifndef __clang_analyzer__
#define CATCH_CONFIG_MAIN
#endif
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

// Catch2 studies the clock for half a second, which a coarse one gets through in few readings.
#define READING_NS 20000
#include "chain.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

static void work(int64_t steps)
{
    spend(100 * steps);
}

TEST_CASE("parse <a>, \"b\" & [c]", "[!benchmark]")
{
    const int64_t steps = strcmp(program_invocation_short_name, "new") == 0 ? 40000 : 10000;
    SECTION("small")
    {
        BENCHMARK("text")
        {
            work(steps);
        };
    }
}

TEST_CASE("sort")
{
    const int64_t size = GENERATE(5000, 20000);
    REQUIRE(!getenv("WRONG"));
    BENCHMARK("numbers")
    {
        work(size);
    };
}

TEST_CASE("hidden", "[.]")
{
    FAIL("it was not asked for");
}
