#include "support.h"

#include "util/folders.h"

#include <stdlib.h>
#include <unistd.h>

pool *mem;
fault err;
static char sandbox[] = "/tmp/myelin-unit-XXXXXX";

void enter_sandbox(void)
{
    mem = pool_new();
    cr_assert(mkdtemp(sandbox) && chdir(sandbox) == 0);
}

void leave_sandbox(void)
{
    folder_remove(sandbox);
    pool_free(mem);
}

const char *put_file(const char *path, const char *text)
{
    assert_ok(file_write(path, text, &err));
    return path;
}

cJSON *json(const char *text)
{
    char *quoted = text_replace(mem, text, "'", "\"");
    return json_parse(mem, "x.json", (buffer){quoted, strlen(quoted)}, &err);
}

const contract *contract_of(const char *text)
{
    contract_request request = {
        .path = put_file("c.yaml", text), .defines = STRINGS("N=7", "LIST=1;2;3"), .uses = ~0U};
    return contract_load(mem, &request, &err);
}

double uniform(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return (double)((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}
