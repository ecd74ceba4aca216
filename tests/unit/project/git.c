#include "support.h"

#include "os/child.h"
#include "project/git.h"
#include "project/git_lfs.h"
#include "util/folders.h"
#include "util/paths.h"

#include <stdlib.h>

SUITE(git);

static void shell(const char *line)
{
    child_plan plan = {.command = STRINGS("sh", "-ec", line)};
    child_result result;
    assert_ok(child_run(mem, &plan, 100e6, &result, &err));
    cr_assert_eq(result.status, 0, "%s", result.log);
}

static void new_repository(void)
{
    setenv("GIT_CONFIG_GLOBAL", path_join(mem, path_real(mem, "."), "config"), 1);
    put_file("config", "[user]\nname = test\nemail = test@example.invalid\n");
    shell("git init -q mine; mkdir mine/near mine/far; echo a >mine/near/a; echo b >mine/far/b");
}

static const char *export_head(void)
{
    repository mine;
    const char *folder = path_join(mem, path_real(mem, "."), "export");
    assert_ok(git_open(mem, "mine", &mine, &err) && git_export(&mine, mine.head, folder, &err));
    cr_assert(git_export_is_current(mem, folder));
    return folder;
}

Test(git, an_export_is_behind_once_a_sparse_checkout_is_widened)
{
    new_repository();
    shell("cd mine; git add .; git commit -qm first; git sparse-checkout set --cone near");
    const char *folder = export_head();
    cr_assert(file_exists("export/near/a") && !file_exists("export/far/b"));
    shell("git -C mine sparse-checkout disable");
    cr_assert_not(git_export_is_current(mem, folder));
}

Test(git, an_export_follows_the_forms_of_large_files)
{
    if (!folders_find_program(mem, "git-lfs"))
        cr_skip_test("git-lfs is not installed");
    new_repository();
    shell("cd mine; git lfs install; git lfs track a b; git add .; git commit -qm first;"
          "git show HEAD:far/b >far/b");
    const char *folder = export_head();
    for (int round = 0; round < 2; round++) {
        cr_assert_str_eq(file_text(mem, "export/near/a"), "a\n");
        cr_assert_eq(lfs_form(mem, "export/far/b"), FORM_POINTER);
        shell("rm export/near/a export/far/b");
        git_restore(mem, path_join(mem, folder, "near/a"));
        git_restore(mem, path_join(mem, folder, "far/b"));
    }
    shell("git -C mine lfs checkout");
    cr_assert_not(git_export_is_current(mem, folder));
}
