#include "os/trace.h"

#include "util/files.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct {
    unsigned number;
    use_kind kind; /* USE_READ stands for an open, whose flags follow the path */
    bool has_folder;
    bool renames; /* a second path follows in place of the flags */
} calls[] = {
    {SYS_execve, USE_EXECUTE, false, false}, {SYS_execveat, USE_EXECUTE, true, false},
    {SYS_openat, USE_READ, true, false},     {SYS_faccessat, USE_LOOK, true, false},
    {SYS_statx, USE_LOOK, true, false},      {SYS_renameat2, USE_READ, true, true},
    {SYS_linkat, USE_READ, true, true},
#ifdef SYS_renameat
    {SYS_renameat, USE_READ, true, true},
#endif
#ifdef SYS_newfstatat
    {SYS_newfstatat, USE_LOOK, true, false},
#endif
#ifdef SYS_faccessat2
    {SYS_faccessat2, USE_LOOK, true, false},
#endif
#ifdef SYS_open
    {SYS_open, USE_READ, false, false},      {SYS_creat, USE_WRITE, false, false},
    {SYS_stat, USE_LOOK, false, false},      {SYS_lstat, USE_LOOK, false, false},
    {SYS_access, USE_LOOK, false, false},    {SYS_rename, USE_READ, false, true},
    {SYS_link, USE_READ, false, true},
#endif
};

typedef struct {
    pool *memory;
    const trace_plan *plan;
    FILE *log;
    names *seen;
    bool has_worked;
} tracer;

static void stop_at_calls(bool looks)
{
    struct sock_filter steps[2 * COUNT(calls) + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    unsigned short count = 1;
    for (size_t i = 0; i < COUNT(calls); i++) {
        if (calls[i].kind == USE_LOOK && !looks)
            continue;
        steps[count++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1);
        steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE);
    }
    steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){count, steps});
}

static const char *path_argument(pool *scratch, pid_t pid, int folder, uint64_t address)
{
    /* In two parts, since a read that runs into a page that is not there fails as a whole. */
    char text[PATH_MAX + 1] = "";
    size_t first = PATH_MAX - (size_t)address % PATH_MAX;
    /* NOLINTBEGIN(performance-no-int-to-ptr): these are addresses in another process. */
    struct iovec there[] = {{(void *)(uintptr_t)address, first},
                            {(void *)(uintptr_t)(address + first), PATH_MAX - first}};
    /* NOLINTEND(performance-no-int-to-ptr) */
    if (process_vm_readv(pid, &(struct iovec){text, PATH_MAX}, 1, there, COUNT(there), 0) <= 0 ||
        !*text)
        return NULL;
    if (*text == '/')
        return pool_copy(scratch, text);
    const char *start = path_real(
        scratch, folder == AT_FDCWD ? pool_format(scratch, "/proc/%d/cwd", pid)
                                    : pool_format(scratch, "/proc/%d/fd/%d", pid, folder));
    return start ? path_join(scratch, start, text) : NULL;
}

static int process_of(pool *scratch, pid_t thread)
{
    if (syscall(SYS_tgkill, thread, thread, 0) == 0)
        return thread;
    const char *status = file_text(scratch, pool_format(scratch, "/proc/%d/status", thread)),
               *line = status ? strstr(status, "\nTgid:") : NULL;
    return line ? (int)strtol(line + strlen("\nTgid:"), NULL, 10) : thread;
}

static void note(tracer *self, pool *scratch, int process, use_kind kind, const char *asked)
{
    if (!asked)
        return;
    const char *entry = pool_format(scratch, "%c%d%s", kind, process, asked);
    if (names_get(self->seen, entry))
        return;
    names_add(self->seen, pool_copy(self->memory, entry), "");
    const char *path = path_normal(scratch, asked), *real = path_real(scratch, asked);
    const char *above =
        !real && kind == USE_WRITE ? path_real(scratch, path_folder(scratch, asked)) : NULL;
    if (above)
        real = path_join(scratch, above, path_name(asked));
    bool is_wanted = !self->plan->folders.count;
    EACH (folder, self->plan->folders)
        is_wanted |= path_inside(path, *folder) || (real && path_inside(real, *folder));
    /* The first is kept whatever it is, to show that tracing works. */
    if (is_wanted || !self->has_worked)
        fprintf(self->log, "%c%d%s%c%s%c", kind, process, path, 0, real ? real : path, 0);
    fflush(self->log);
    self->has_worked = true;
}

static void look_at_call(tracer *self, pid_t pid)
{
    struct __ptrace_syscall_info info = {0};
    size_t i = 0;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info) <= 0)
        return;
    while (i < COUNT(calls) && calls[i].number != info.seccomp.nr)
        i++;
    if (i == COUNT(calls))
        return;
    pool *scratch = pool_new();
    const uint64_t *arguments = info.seccomp.args + calls[i].has_folder;
    const char *path = path_argument(
        scratch, pid, calls[i].has_folder ? (int)info.seccomp.args[0] : AT_FDCWD, arguments[0]);
    use_kind kind = calls[i].kind;
    uint64_t flags = calls[i].renames    ? 0
                     : kind == USE_READ  ? arguments[1]
                     : kind == USE_WRITE ? O_WRONLY | O_TRUNC
                                         : 0;
    kind = (flags & (O_ACCMODE | O_TRUNC | O_EXCL)) == O_RDWR ? USE_UPDATE
           : flags & O_ACCMODE                                ? USE_WRITE
           : flags & O_PATH                                   ? USE_LOOK
           : flags & O_DIRECTORY                              ? USE_LIST
                                                              : kind;
    int process = process_of(scratch, pid);
    note(self, scratch, process, kind, path);
    if (calls[i].renames)
        note(self, scratch, process, USE_WRITE,
             path_argument(scratch, pid, calls[i].has_folder ? (int)arguments[1] : AT_FDCWD,
                           arguments[1 + calls[i].has_folder]));
    pool_free(scratch);
}

static _Noreturn void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 127);
}

static _Noreturn void watch(const trace_plan *plan, pid_t first)
{
    /* Whoever waits for the child's pipes to close must not wait for this process too. */
    if (syscall(SYS_close_range, 0, ~0U, 0) != 0)
        for (int descriptor = 0; descriptor < 1024; descriptor++)
            close(descriptor);
    pool *memory = pool_new();
    tracer self = {memory, plan, fopen(plan->log, "ae"), names_new(memory), false};
    for (int status = 0;;) {
        pid_t pid = waitpid(-1, &status, __WALL);
        if (pid < 0 && errno != EINTR)
            _exit(127);
        if (pid == first && !WIFSTOPPED(status))
            end_like(status);
        if (pid < 0 || !WIFSTOPPED(status))
            continue;
        int event = status >> 16, number = WSTOPSIG(status);
        if (event == PTRACE_EVENT_SECCOMP && self.log)
            look_at_call(&self, pid);
        if (event == PTRACE_EVENT_STOP && number != SIGTRAP)
            ptrace(PTRACE_LISTEN, pid, 0L, 0L);
        else
            ptrace(PTRACE_CONT, pid, 0L, event ? 0L : (long)number);
    }
}

void trace_begin(const trace_plan *plan)
{
    int go[2];
    if (pipe2(go, O_CLOEXEC) != 0)
        return;
    pid_t pid = fork();
    char is_watched = 0;
    if (pid > 0) {
        long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                       PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
        is_watched = (char)(ptrace(PTRACE_SEIZE, pid, 0L, options) == 0);
        if (write(go[1], &is_watched, 1) != 1)
            _exit(127);
        watch(plan, pid);
    }
    close(go[1]);
    /* With nobody watching, the filter would make these calls fail. */
    if (pid == 0 && read(go[0], &is_watched, 1) == 1 && is_watched) {
        /* LeakSanitizer traces its own process, and ends it when it can't. */
        setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
        stop_at_calls(plan->looks);
    }
}

bool trace_load(pool *memory, const char *log, file_uses *uses)
{
    buffer content;
    fault unreadable;
    if (!file_read(memory, log, 1024 * MIB, &content, &unreadable) || !content.size)
        return false;
    const char *end = content.bytes + content.size;
    for (const char *entry = content.bytes; entry < end;) {
        const char *real = entry + strlen(entry) + 1;
        if (real >= end)
            break;
        char *path = NULL;
        int process = (int)strtol(entry + 1, &path, 10);
        PUSH(memory, *uses, (file_use){(use_kind)*entry, path, real, process});
        entry = real + strlen(real) + 1;
    }
    return true;
}

bool trace_is_of_the_system(const file_use *use)
{
    return path_inside(use->real, "/proc") || path_inside(use->real, "/sys") ||
           (path_inside(use->real, "/dev") && !path_inside(use->real, "/dev/shm"));
}
