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
