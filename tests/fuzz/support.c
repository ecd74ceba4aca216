#include "support.h"

#include "util/folders.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static char sandbox[4096];

static void leave_sandbox(void)
{
    folder_remove(sandbox);
}

bool fuzz_once(const void *bytes, size_t size)
{
    if (!*sandbox) {
        snprintf(sandbox, sizeof sandbox, "%s/myelin-fuzz-XXXXXX",
                 getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        REQUIRE(mkdtemp(sandbox) && chdir(sandbox) == 0);
        atexit(leave_sandbox);
    }
    pool *memory = pool_new();
    bool taken = fuzz(memory, (buffer){pool_slice(memory, size ? bytes : "", size), size});
    pool_free(memory);
    return taken;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_once(bytes, size);
    return 0;
}

void fuzz_violated(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: violated: %s\n", file, line, condition);
    abort();
}

const char *fuzz_file(const char *path, buffer content)
{
    unlink(path);
    FILE *out = fopen(path, "we");
    REQUIRE(out && fwrite(content.bytes, 1, content.size, out) == content.size && !fclose(out));
    return path;
}

static void close_peer(void *ends)
{
    close(((int *)ends)[1]);
}

int fuzz_socket(pool *memory, buffer input)
{
    int *ends = pool_alloc(memory, 2, sizeof *ends);
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pool_adopt(memory, close_peer, ends);
    REQUIRE(send(ends[1], input.bytes, input.size, MSG_DONTWAIT) == (ssize_t)input.size);
    shutdown(ends[1], SHUT_RDWR);
    return ends[0];
}
