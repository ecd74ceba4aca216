#include "support.h"

#include "os/child.h"
#include "project/build.h"
#include "util/paths.h"

SUITE(build);

static void shell(const char *script)
{
    cr_assert(child_output(mem, STRINGS("sh", "-ec", script), 100e6), "%s", script);
}

/* The project has no benchmark, and no commit is a merge base. */
Test(build, any_commit_gives_any_target_and_the_paths_to_its_files)
{
    put_file("p/CMakeLists.txt",
             "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n"
             "add_custom_target(kernel ${CMAKE_COMMAND} -E copy ${CMAKE_SOURCE_DIR}/k k.ptx)\n");
    shell("export GIT_CONFIG_GLOBAL=/dev/null; cd p; git init -q; for n in 1 2 3; do printf $n >k; "
          "git add .;"
          "git -c user.name=t -c user.email=t@example.invalid commit -qm $n; done; cmake -B ../b; "
          "cmake --build ../b -t kernel");
    current_build current;
    repository git;
    assert_ok(current_build_load(mem, path_real(mem, "b"), NULL, (strings){0}, &current, &err) &&
              git_open(mem, current.source, &git, &err));
    pool *lock = build_lock(current.folder, &err);
    assert_ok(lock);
    const char *own = path_join(mem, current.folder, "k.ptx");
    for (int back = 1; back <= 2; back++) {
        other_build other;
        const char *commit = git_commit(&git, pool_format(mem, "HEAD~%d", back), &err);
        assert_ok(commit && build_of_commit(&current, &git, commit, &other, &err));
        cr_assert_str_eq(trees_move(&other, own), own);
        assert_ok(build_target(&other, "kernel", &err));
        cr_assert_str_eq(file_text(mem, trees_move(&other, own)), back == 1 ? "2" : "1");
        assert_refused(build_target(&other, "absent", &err), "does not build");
    }
    pool_free(lock);
}
