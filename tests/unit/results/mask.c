#include "support.h"

#include "results/mask.h"

SUITE(mask);

static const mask_identity who = {"/home/dev", "dev"};

Test(mask, hides_private_text_and_nothing_else)
{
    static const char *const cases[][2] = {
        {"/home/dev/a and -I/home/dev", "$HOME/a and -I$HOME"},
        {"/scratch/dev/x", "/scratch/$USER/x"},
        {"key ghp_0123456789abcdef, sk-proj-abcdefgh", "key [masked], [masked]"},
        {"x=github_pat_11AAAAAAA_bb AKIAAAAABBBBCCCCDDDD", "x=[masked] [masked]"},
        {"-DAPI_TOKEN=hunter -O2", "-DAPI_TOKEN=[masked] -O2"},
        {"/home/developer /x/dev.c dev", NULL},
        {"task-1 disk-throughput sk-1 -DMAX_TOKEN=128 tokenizer=bpe", NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_assert_str_eq(mask_text(mem, who, cases[i][0]), cases[i][1] ? cases[i][1] : cases[i][0]);
}

Test(mask, secret_keys_lose_strings_and_case_names_keep_their_arguments)
{
    cJSON *document =
        json("{'apiKey': 'x', 'token_count': 128, 'tokenizer': 'bpe', 'secret': ['y'],"
             " 'cases': [{'name': 'tree/dev'}, {'name': 'read/file=/home/dev/x'}]}");
    mask_json(who, document);
    cr_assert(json_equal(document,
                         json("{'apiKey': '[masked]', 'token_count': 128, 'tokenizer': 'bpe', "
                              "'secret': ['[masked]'],"
                              " 'cases': [{'name': 'tree/dev'}, {'name': 'read/file=$HOME/x'}]}")),
              "%s", json_print(mem, document));
}

static const char *masked_text(const char *key, const char *text)
{
    cJSON *document = json_own(mem, cJSON_CreateObject());
    json_put_text(document, key, text);
    mask_identity user = who;
    user.values = STRINGS("opensesame");
    mask_json(user, document);
    const char *once = pool_copy(mem, json_text(document, key));
    mask_json(user, document);
    cr_assert_str_eq(json_text(document, key), once, "masking twice changed '%s'", once);
    return once;
}

Test(mask, a_value_goes_whatever_its_name_is)
{
    static const char *const rows[][2] = {
        {"flags", "C: -DA=opensesame -O2"},
        {"flags", "C: -DA=\"x -y opensesame\""},
        {"flags", "CUDA: -Xcompiler=-DA=x opensesame -O2"},
        {"excuse", "FAILED: cc -DA=\\\"xopensesame\\\" -c a.c"},
        {"name", "query/url=pg://app:open/se@same@db.invalid/app"},
        {"baseline", "https://db.invalid/a?pw=opensesame"},
        {"output", "bad login: opensesame."},
        {"parameters", "opensesame"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        cr_assert_null(strstr(masked_text(rows[i][0], rows[i][1]), "same"), "%s", rows[i][1]);
    cr_assert_str_eq(masked_text("flags", "C: -DN=64 -DX -march=native"),
                     "C: -DN=64 -DX -march=native");
    cr_assert_str_eq(masked_text("class", "opensesame"), "opensesame");
    cr_assert_str_eq(masked_text("name", "https://a.invalid/@b"), "https://a.invalid/@b");
}

Test(mask, an_argument_shows_its_name_a_number_or_a_file)
{
    static const char *const rows[][2] = {
        {"--password", NULL},
        {"--rows=1e3", NULL},
        {"-25", NULL},
        {"--in=a.txt", NULL},
        {"-v", NULL},
        {"word", "[masked]"},
        {"-pword", "-p[masked]"},
        {"--pw=word", "--pw=[masked]"},
        {"DB=word", "DB=[masked]"},
        {"-DA=word", "-DA=[masked]"},
        {"a b=c", "[masked]"},
    };
    put_file("a.txt", "");
    for (size_t i = 0; i < COUNT(rows); i++)
        cr_assert_str_eq(mask_word(mem, rows[i][0]), rows[i][1] ? rows[i][1] : rows[i][0]);
}

Test(mask, a_baseline_with_the_plain_value_still_compares)
{
    const cJSON *plain = json("['C: -DMODE=a b -DTOKEN=[masked]']"),
                *stored = masked(json("{'flags': ['C: -DMODE=a b -DTOKEN=x']}"));
    cr_assert(mask_alike(mem, "toolchain.flags", plain, json("['C: -DMODE=a b -DTOKEN=y']")));
    cr_assert(mask_alike(mem, "toolchain.flags", plain, json_get(stored, "flags")));
    cr_assert_not(mask_alike(mem, "toolchain.flags", json_get(stored, "flags"),
                             json("['C: -DMODE=a c -DTOKEN=x']")));
}
