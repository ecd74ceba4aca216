#include "support.h"

#include "os/child.h"
#include "project/declared.h"

SUITE(declared);

#define HEAD "version: 1\naccept:\n"
#define FIRST "- {subject: old, kind: unbounded, reason: it was noisy}\n"
#define SECOND "- {subject: new, kind: unbounded, reason: so is this}\n"

/* Runs the script, and commits all that is there. */
static void commit(const char *script, const char *message)
{
    const char *line =
        pool_format(mem,
                    "export GIT_CONFIG_GLOBAL=/dev/null; git init -q; %s; git add .; "
                    "git -c user.name=t -c user.email=t@example.invalid commit -q "
                    "--allow-empty -m \"$0\"",
                    script);
    cr_assert(child_output(mem, STRINGS("sh", "-ec", line, message), 100e6), "%s", script);
}

/* The subjects of the acceptances that count. */
static const char *in_force(const char *folder, const char *base)
{
    declared_change change;
    assert_ok(declared_load(mem, folder, base, &change, &err));
    acceptances all = accept_in_force(mem, &change);
    strings subjects = {0};
    EACH (entry, all)
        PUSH(mem, subjects, entry->subject);
    return text_join(mem, subjects, " ");
}

Test(declared, a_change_has_the_entries_and_the_trailers_that_its_base_lacks)
{
    commit("mkdir project", "Start");
    put_file(DECLARATIONS_FILE, HEAD FIRST);
    commit("true", "One\n\nMyelin-Accept: early why");
    commit("true", "Two\n\nMyelin-Accept: late why");
    put_file(DECLARATIONS_FILE, HEAD FIRST SECOND);
    cr_assert_str_eq(in_force("project", "HEAD"), "new");
    cr_assert_str_eq(in_force("project", "HEAD~"), "new late");
    cr_assert_str_eq(in_force("project", "HEAD~2"), "old new late early");
    cr_assert_str_empty(in_force("project", NULL));
    cr_assert_str_empty(in_force("project", "no-such-commit"));
}

Test(declared, a_file_that_is_a_link_is_followed_in_the_base_too)
{
    put_file("ci/perf.yaml", HEAD FIRST);
    commit("ln -s ci/perf.yaml myelin.yaml", "Start");
    put_file("ci/perf.yaml", HEAD FIRST SECOND);
    cr_assert_str_eq(in_force(".", "HEAD"), "new");
}

Test(declared, nothing_is_new_behind_a_link_that_git_cannot_follow)
{
    commit("ln -s untracked.yaml myelin.yaml", "Start");
    put_file("untracked.yaml", HEAD FIRST);
    cr_assert_str_empty(in_force(".", "HEAD"));
}

Test(declared, a_file_in_utf16_is_read_in_the_base_too)
{
    put_file("plain", HEAD FIRST);
    commit("iconv -t UTF-16 plain >myelin.yaml", "Start");
    put_file(DECLARATIONS_FILE, HEAD FIRST SECOND);
    cr_assert_str_eq(in_force(".", "HEAD"), "new");
}

Test(declared, repairing_the_file_brings_no_old_entry_back)
{
    put_file(DECLARATIONS_FILE, HEAD FIRST "=======\n");
    commit("true", "Start");
    declared_change change;
    assert_refused(declared_load(mem, ".", "HEAD", &change, &err), "/myelin.yaml:");
    put_file(DECLARATIONS_FILE, HEAD FIRST SECOND);
    cr_assert_str_eq(in_force(".", "HEAD"), "new");
}
