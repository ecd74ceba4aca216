#include "support.h"

#include <unistd.h>

SUITE(files);

Test(files, writing_creates_folders_and_replaces_a_link_not_its_target)
{
    put_file("a/b/kept", "old");
    cr_assert_eq(symlink("kept", "a/b/link"), 0);
    put_file("a/b/link", "new");
    cr_assert_str_eq(file_text(mem, "a/b/kept"), "old");
    cr_assert_str_eq(file_text(mem, "a/b/link"), "new");
    assert_refused(file_write("a/b", "x", &err), "not a regular file");
    assert_refused(file_write("a/b/kept/x", "x", &err), "cannot create the folder");
}

Test(files, an_input_is_recognised_under_any_name)
{
    put_file("d/in", "x");
    cr_assert(symlink("d/in", "soft") == 0 && link("d/in", "hard") == 0);
    strings names = STRINGS("./d/in", "d/../d/in", "soft", "hard");
    EACH (name, names)
        assert_refused(file_spares(*name, STRINGS("d/in"), &err), "would overwrite the input d/in");
    assert_ok(file_spares("d/out", STRINGS("d/in"), &err));
}

Test(files, an_endless_file_stops_at_the_limit)
{
    buffer content;
    assert_refused(file_read(mem, "/dev/zero", MIB, &content, &err), "limit of 1 MiB");
    assert_refused(file_read(mem, ".", MIB, &content, &err), "Is a directory");
}
