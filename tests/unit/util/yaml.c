#include "support.h"

#include "util/yaml.h"

SUITE(yaml);

static const yaml_item *load(const char *text)
{
    return yaml_load(mem, put_file("c.yaml", text), &err);
}

Test(yaml, aliases_and_merges_resolve)
{
    const yaml_item *root = load("a: &x {p: 1, q: 2}\nb:\n  <<: *x\n  q: 3\n");
    assert_ok(root);
    cr_assert_str_eq(yaml_get(yaml_get(root, "b"), "p")->text, "1");
    cr_assert_str_eq(yaml_get(yaml_get(root, "b"), "q")->text, "3");
    cr_assert_eq(yaml_get(root, "b")->members.count, 2);
}

Test(yaml, mistakes_get_a_place_and_a_cause)
{
    assert_refused(load("# nothing\n"), "c.yaml:1:1: is empty");
    assert_refused(load("a: 1\nb: 2\na: 3\n"),
                   "c.yaml:3:1: the key 'a' is repeated; it is first on line 1");
    assert_refused(load("a: 1\n---\nb: 2\n"), "c.yaml:3:1: a second document");
    assert_refused(load("a:\n\tb: 1\n"), "indented with a tab");
    assert_refused(load("a: [${X}]\n"), "put quotes around \"${KEY}\"");
    assert_refused(load("a: [*.mlp]\n"), "put quotes around");
    assert_refused(load("a: &x [*x]\n"), "no anchor that ends before it");
    assert_refused(load("a: 1\nb: 2\xB5s\n"), "c.yaml:2:5");
}

Test(yaml, limits_hold)
{
    const char *bomb = "k0: &k0 [x, x, x, x, x, x, x, x]\n", *deep = "x";
    for (int i = 1; i < 12; i++)
        bomb = pool_format(
            mem, "%sk%d: &k%d [%s]\n", bomb, i, i,
            text_replace(mem, "@, @, @, @, @, @, @, @", "@", pool_format(mem, "*k%d", i - 1)));
    assert_refused(load(bomb), "aliases expand this past the limit");
    for (int i = 0; i < 32; i++)
        deep = pool_format(mem, "[%s]", deep);
    assert_ok(load(deep));
    assert_refused(load(pool_format(mem, "[%s]", deep)), "limit of 32 levels");
    assert_refused(load(pool_format(mem, "a: %*d", 1 << 20, 1)), "limit of 1 MiB");
}
