/* Each process with a context has a file in the state folder, and a lock on it while it lives. The
 * file used-<board> holds the bytes of a program that only sits there. */
#include "fake.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <unistd.h>

static struct {
    char path[4096];
    int descriptor;
} own;

typedef struct {
    unsigned long long bytes, busy;
} tenant;

static void path_for(char path[4096], int board, const char *ending)
{
    const char *folder = getenv("FAKE_GPU_STATE");
    snprintf(path, 4096, "%s/tenant-%d-%s", folder ? folder : "/nonexistent", board, ending);
}

__attribute__((destructor)) static void leave(void)
{
    if (*own.path) {
        unlink(own.path);
        close(own.descriptor);
    }
    *own.path = '\0';
}

void tenant_set(int board, unsigned long long bytes, bool busy)
{
    if (!bytes) {
        leave();
        return;
    }
    if (!*own.path) {
        path_for(own.path, board, "XXXXXX");
        own.descriptor = mkostemp(own.path, O_CLOEXEC);
        flock(own.descriptor, LOCK_EX);
        FILE *made = state_file("contexts", board, "a");
        if (made) {
            fputc('\n', made);
            fclose(made);
        }
    }
    if (pwrite(own.descriptor, &(tenant){bytes, busy}, sizeof(tenant), 0) < 0)
        leave();
}

bool has_hidden_neighbour(int board)
{
    FILE *made = quirk("neighbour_after") ? state_file("contexts", board, "r") : NULL;
    long count = made && !fseek(made, 0, SEEK_END) ? ftell(made) : 0;
    if (made)
        fclose(made);
    return (double)count >= quirk_value("neighbour_after", 1e9) &&
           (double)count < quirk_value("neighbour_until", 1e9);
}

static unsigned long long bytes_at_rest(int board)
{
    char text[32] = "0";
    FILE *file = state_file("used", board, "r");
    if (file && !fgets(text, sizeof text, file))
        text[0] = '\0';
    if (file)
        fclose(file);
    return strtoull(text, NULL, 10);
}

tenants tenants_of(int board)
{
    unsigned others = (unsigned)quirk_value("others", 0);
    bool hidden = has_hidden_neighbour(board);
    tenants all = {others, bytes_at_rest(board) + (others + hidden) * MIB * CONTEXT_MIB, hidden};
    char pattern[4096];
    glob_t files = {0};
    path_for(pattern, board, "*");
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        int descriptor = open(files.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        tenant each;
        if (descriptor < 0)
            continue;
        if (flock(descriptor, LOCK_SH | LOCK_NB) &&
            read(descriptor, &each, sizeof each) == sizeof each) {
            all.processes++;
            all.bytes += each.bytes;
            all.busy |= each.busy != 0;
        }
        close(descriptor);
    }
    globfree(&files);
    return all;
}
