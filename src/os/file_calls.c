#include "os/file_calls.h"

#include "os/recent.h"
#include "os/ring.h"
#include "util/files.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum {
    EXECUTE,
    OPEN,
    OPEN_HOW, /* its flags are in a struct open_how */
    CREATE,
    RENAME,
    LOOK,
    LOOK_FLAGS_THIRD, /* these two are also how libc asks about a file that is already open */
    LOOK_FLAGS_FOURTH,
    OPEN_HANDLE,
    RING_SETUP,
    RING_ENTER,
    START,
    ASK_CPUS,
    UNKNOWN
} call_form;

typedef struct {
    unsigned number;
    call_form form;
    bool has_folder; /* a descriptor comes before each path */
} call_row;

/* The calls since Linux 5.1, which have one number on every processor. */
#define NEWER_CALLS                                                                                \
    {425, RING_SETUP, false}, {426, RING_ENTER, false}, {435, START, false},                       \
        {437, OPEN_HOW, true},                                                                     \
    {                                                                                              \
        439, LOOK, true                                                                            \
    }

static const call_row own_calls[] = {
    NEWER_CALLS,
    {SYS_execve, EXECUTE, false},
    {SYS_execveat, EXECUTE, true},
    {SYS_openat, OPEN, true},
    {SYS_open_by_handle_at, OPEN_HANDLE, false},
    {SYS_renameat2, RENAME, true},
    {SYS_linkat, RENAME, true},
    {SYS_faccessat, LOOK, true},
    {SYS_clone, START, false},
    {SYS_sched_getaffinity, ASK_CPUS, false},
    {SYS_statx, LOOK_FLAGS_THIRD, true},
#ifdef SYS_renameat
    {SYS_renameat, RENAME, true},
#endif
#ifdef SYS_newfstatat
    {SYS_newfstatat, LOOK_FLAGS_FOURTH, true},
#endif
#ifdef SYS_open
    {SYS_open, OPEN, false},
    {SYS_creat, CREATE, false},
    {SYS_rename, RENAME, false},
    {SYS_link, RENAME, false},
    {SYS_stat, LOOK, false},
    {SYS_lstat, LOOK, false},
    {SYS_access, LOOK, false},
    {SYS_fork, START, false},
    {SYS_vfork, START, false},
#endif
};

#if defined(__x86_64__)
#define OWN_ARCH AUDIT_ARCH_X86_64
/* The same calls, with stat64 and its like, as a 32-bit program makes them. */
static const call_row i386_calls[] = {NEWER_CALLS,
                                      {11, EXECUTE, false},
                                      {358, EXECUTE, true},
                                      {5, OPEN, false},
                                      {295, OPEN, true},
                                      {8, CREATE, false},
                                      {342, OPEN_HANDLE, false},
                                      {9, RENAME, false},
                                      {38, RENAME, false},
                                      {302, RENAME, true},
                                      {303, RENAME, true},
                                      {353, RENAME, true},
                                      {2, START, false},
                                      {120, START, false},
                                      {190, START, false},
                                      {242, ASK_CPUS, false},
                                      {33, LOOK, false},
                                      {106, LOOK, false},
                                      {107, LOOK, false},
                                      {195, LOOK, false},
                                      {196, LOOK, false},
                                      {307, LOOK, true},
                                      {300, LOOK_FLAGS_FOURTH, true},
                                      {383, LOOK_FLAGS_THIRD, true}};
#elif defined(__aarch64__)
#define OWN_ARCH AUDIT_ARCH_AARCH64
#elif defined(__powerpc64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define OWN_ARCH AUDIT_ARCH_PPC64LE
#elif defined(__riscv) && __riscv_xlen == 64
#define OWN_ARCH AUDIT_ARCH_RISCV64
#else
#define OWN_ARCH 0 /* every call is then unknown */
#endif

static const struct {
    uint32_t arch;
    const call_row *rows;
    size_t count;
} tables[] = {
    {OWN_ARCH, own_calls, COUNT(own_calls)},
#ifdef __x86_64__
    {AUDIT_ARCH_I386, i386_calls, COUNT(i386_calls)},
#endif
};

enum { FIRST_X32_CALL = 0x40000000, X32_CALLS = 1024, RESOLVE_BELOW_FOLDER = 0x10 };

typedef LIST(struct sock_filter) filter;

#define LOAD(offset) (struct sock_filter) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)(offset))
#define RETURN(action) (struct sock_filter) BPF_STMT(BPF_RET | BPF_K, action)
/* Skips `yes` steps if the test holds, and `no` steps if not. */
#define JUMP(test, value, yes, no) (struct sock_filter) BPF_JUMP(BPF_JMP | (test), value, yes, no)

static void add_row(pool *memory, filter *steps, const call_row *row)
{
    bool has_flags = row->form == LOOK_FLAGS_THIRD || row->form == LOOK_FLAGS_FOURTH;
    PUSH(memory, *steps, JUMP(BPF_JEQ, row->number, 0, has_flags ? 4 : 1));
    if (has_flags) {
        size_t argument = row->form == LOOK_FLAGS_THIRD ? 2 : 3;
        PUSH(memory, *steps,
             LOAD(offsetof(struct seccomp_data, args) + argument * sizeof(uint64_t)));
        PUSH(memory, *steps, JUMP(BPF_JSET, AT_EMPTY_PATH, 0, 1));
        PUSH(memory, *steps, RETURN(SECCOMP_RET_ALLOW));
    }
    PUSH(memory, *steps, RETURN(SECCOMP_RET_TRACE));
}

static bool is_look(call_form form)
{
    return form == LOOK || form == LOOK_FLAGS_THIRD || form == LOOK_FLAGS_FOURTH;
}

static bool names_no_file(call_form form)
{
    return form == START || form == ASK_CPUS;
}

/* Without the flag, Linux before 5.16 slows a process that has a filter, to keep it from spying. */
static bool install(filter steps)
{
    struct sock_fprog program = {(unsigned short)steps.count, steps.at};
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0 ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

void file_calls_stop(bool looks, bool cpus)
{
    pool *memory = pool_new();
    filter steps = {0};
    PUSH(memory, steps, LOAD(offsetof(struct seccomp_data, arch)));
    for (size_t table = 0; table < COUNT(tables); table++) {
        size_t start = steps.count;
        PUSH(memory, steps, JUMP(BPF_JEQ, tables[table].arch, 0, 0));
        PUSH(memory, steps, LOAD(offsetof(struct seccomp_data, nr)));
        for (size_t i = 0; i < tables[table].count; i++)
            if ((looks || !is_look(tables[table].rows[i].form)) &&
                (cpus || !names_no_file(tables[table].rows[i].form)))
                add_row(memory, &steps, &tables[table].rows[i]);
        PUSH(memory, steps, JUMP(BPF_JGE, FIRST_X32_CALL + X32_CALLS, 2, 0));
        PUSH(memory, steps, JUMP(BPF_JGE, FIRST_X32_CALL, 0, 1));
        PUSH(memory, steps, RETURN(SECCOMP_RET_TRACE));
        PUSH(memory, steps, RETURN(SECCOMP_RET_ALLOW));
        steps.at[start].jf = (uint8_t)(steps.count - start - 1);
    }
    PUSH(memory, steps, RETURN(SECCOMP_RET_TRACE));
    /* Only a process that may administer the system gets a filter and keeps setuid. */
    if (!install(steps) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        install(steps);
    pool_free(memory);
}

static call_row row_of(uint32_t arch, uint64_t number)
{
    for (size_t table = 0; table < COUNT(tables); table++)
        for (size_t i = 0; tables[table].arch == arch && i < tables[table].count; i++)
            if (tables[table].rows[i].number == number)
                return tables[table].rows[i];
    return (call_row){.form = UNKNOWN};
}

typedef struct {
    pool *scratch;
    pid_t thread;
    file_call found;
} reader;

/* A bad address or descriptor fails the call itself, and a thread that was killed never makes it.
 */
static void note_failure(reader *self)
{
    if (errno != EFAULT && errno != ENOENT && errno != ESRCH)
        self->found.obstacle = "this system does not let myelin see what a process asks for";
}

/* `size` is a page at most. The part that lies in a page which is not there is left as it is. */
static bool copy_in(reader *self, uint64_t address, void *bytes, size_t size)
{
    size_t to_end = PATH_MAX - (size_t)address % PATH_MAX, first = to_end < size ? to_end : size;
    /* NOLINTBEGIN(performance-no-int-to-ptr): these are addresses in another process. */
    struct iovec there[] = {{(void *)(uintptr_t)address, first},
                            {(void *)(uintptr_t)(address + first), size - first}};
    /* NOLINTEND(performance-no-int-to-ptr) */
    if (process_vm_readv(self->thread, &(struct iovec){bytes, size}, 1, there, COUNT(there), 0) > 0)
        return true;
    note_failure(self);
    return false;
}

/* An empty `rest` stands for what `folder` itself is open on. */
static const char *path_from(reader *self, int folder, const char *rest)
{
    char start[PATH_MAX + 1] = "";
    const char *link = folder == AT_FDCWD
                           ? pool_format(self->scratch, "/proc/%d/cwd", self->thread)
                           : pool_format(self->scratch, "/proc/%d/fd/%d", self->thread, folder);
    if (readlink(link, start, PATH_MAX) < 0)
        note_failure(self);
    rest += strspn(rest, "/");
    return *start != '/' ? NULL
           : *rest       ? path_join(self->scratch, start, rest)
                         : pool_copy(self->scratch, start);
}

static const char *path_at(reader *self, int folder, uint64_t address, bool is_rooted)
{
    char text[PATH_MAX + 1] = "";
    if (!copy_in(self, address, text, PATH_MAX) || (!*text && self->found.kind != USE_EXECUTE))
        return NULL;
    if (*text != '/' || is_rooted)
        return path_from(self, folder, text);
    /* Here these would lead to the tracer's own folder and files. */
    const char *relative = path_inside(text, "/proc/self/cwd"),
               *number =
                   path_inside(text, text_starts(text, "/dev/") ? "/dev/fd" : "/proc/self/fd");
    if (relative)
        return path_from(self, AT_FDCWD, relative);
    if (!number || !*number)
        return pool_copy(self->scratch, text);
    char *rest = NULL;
    int descriptor = (int)strtol(number, &rest, 10);
    return path_from(self, descriptor, rest);
}

static int process_of(pool *scratch, pid_t thread)
{
    if (syscall(SYS_tgkill, thread, thread, 0) == 0)
        return thread;
    const char *status = file_text(scratch, pool_format(scratch, "/proc/%d/status", thread)),
               *key = "\nTgid:", *line = status ? strstr(status, key) : NULL;
    return line ? (int)strtol(line + strlen(key), NULL, 10) : thread;
}

static use_kind kind_of_open(uint64_t flags)
{
    return flags & O_PATH                                       ? USE_LOOK
           : (flags & (O_ACCMODE | O_TRUNC | O_EXCL)) == O_RDWR ? USE_UPDATE
           : flags & O_ACCMODE                                  ? USE_WRITE
           : flags & O_DIRECTORY                                ? USE_LIST
                                                                : USE_READ;
}

static void read_paths(reader *self, call_row row, const uint64_t *all)
{
    const uint64_t *rest = all + row.has_folder;
    struct {
        uint64_t flags, mode, resolve;
    } how = {.flags = row.form == OPEN ? rest[1] : 0};
    if (row.form == OPEN_HOW && !copy_in(self, rest[1], &how, sizeof how))
        return;
    self->found.kind = row.form == EXECUTE  ? USE_EXECUTE
                       : row.form == CREATE ? USE_WRITE
                       : is_look(row.form)  ? USE_LOOK
                                            : kind_of_open(how.flags);
    self->found.appends = (how.flags & (O_ACCMODE | O_APPEND | O_TRUNC)) == (O_WRONLY | O_APPEND);
    self->found.path = path_at(self, row.has_folder ? (int)all[0] : AT_FDCWD, rest[0],
                               how.resolve & RESOLVE_BELOW_FOLDER);
    if (row.form == RENAME)
        self->found.new_name = path_at(self, row.has_folder ? (int)rest[1] : AT_FDCWD,
                                       rest[1 + row.has_folder], false);
}

static bool is_ring_in_sight(reader *self, call_form form, const uint64_t *arguments)
{
    if (form == RING_ENTER)
        return !(uint32_t)arguments[1] ||
               ring_names_no_file(self->scratch, self->found.process, (int)arguments[0],
                                  (uint32_t)arguments[3]);
    struct {
        uint32_t requests, results, flags;
    } setup = {0};
    return !copy_in(self, arguments[1], &setup, sizeof setup) || ring_can_be_read(setup.flags);
}

file_call file_calls_read(pool *scratch, pid_t thread)
{
    reader self = {scratch, thread, {.process = process_of(scratch, thread)}};
    stopped_call info = {0};
    if (syscall(SYS_ptrace, ASK_FOR_CALL, thread, sizeof info, &info) < 0) {
        note_failure(&self);
        return self.found;
    }
    uint64_t arguments[COUNT(info.arguments)];
    for (size_t i = 0; i < COUNT(arguments); i++)
        arguments[i] = info.arch == OWN_ARCH ? info.arguments[i] : (uint32_t)info.arguments[i];
    call_row row = row_of(info.arch, info.number);
    if (row.form == UNKNOWN)
        self.found.obstacle = "a program makes system calls of a kind that myelin can't read";
    else if (names_no_file(row.form))
        self.found =
            (file_call){self.found.process, row.form == START ? USE_START : USE_CPUS, .path = "/"};
    else if (row.form == OPEN_HANDLE)
        self.found.obstacle = "a program opens a file by a handle, which has no name";
    else if (row.form != RING_SETUP && row.form != RING_ENTER)
        read_paths(&self, row, arguments);
    else if (!is_ring_in_sight(&self, row.form, arguments))
        self.found.obstacle =
            "a program may open files through io_uring, which myelin can't follow";
    return self.found;
}
