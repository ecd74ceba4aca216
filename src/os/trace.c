#include "os/trace.h"

#include "os/traps.h"
#include "util/files.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* An entry of the log is "<kind><process><path>\0<real path, if it is another>\0". Besides the
 * kinds of use there are these. The first has a cause in place of the path. */
enum { OBSTACLE = '?', SPOILED = '!' };

/* What one process has been seen to use. */
typedef struct {
    pool *memory; /* null once it has ended */
    names *uses;
} history;

typedef struct {
    pool *memory;
    const trace_plan *plan;
    FILE *log;
    names *histories; /* by process id */
    bool has_worked, is_incomplete;
    const char *unprivileged; /* a program that was run without the rights that its mode gives */
} tracer;

static void write_entry(tracer *self, int kind, int process, const char *path, const char *real)
{
    if (fprintf(self->log, "%c%d%s%c%s%c", kind, process, path, 0, real, 0) >= 0 &&
        fflush(self->log) == 0)
        return;
    /* Even on a full disk there is room to write over the first byte. */
    int start = open(self->plan->log, O_WRONLY | O_CLOEXEC);
    if (start < 0 || write(start, &(char){SPOILED}, 1) != 1)
        unlink(self->plan->log);
    close(start);
}

static history *history_of(tracer *self, int process)
{
    char id[16];
    snprintf(id, sizeof id, "%d", process);
    history *known = names_get(self->histories, id);
    if (!known) {
        known = pool_alloc(self->memory, 1, sizeof *known);
        names_add(self->histories, pool_copy(self->memory, id), known);
    }
    return known;
}

static bool is_first_use(history *past, use_kind kind, const char *asked)
{
    if (!past->memory) {
        past->memory = pool_new();
        past->uses = names_new(past->memory);
    }
    char entry[2 * PATH_MAX + 8];
    snprintf(entry, sizeof entry, "%c%s", kind, asked);
    return !names_get(past->uses, entry) &&
           names_add(past->uses, pool_copy(past->memory, entry), "");
}

/* As path_real(), in three calls in place of one for each folder. */
static const char *real_of(pool *scratch, const char *path)
{
    int file = open(path, O_PATH | O_CLOEXEC);
    if (file < 0)
        return NULL;
    char real[PATH_MAX];
    ssize_t size = readlink(pool_format(scratch, "/proc/self/fd/%d", file), real, sizeof real);
    close(file);
    return size > 0 && *real == '/' ? pool_slice(scratch, real, (size_t)size) : NULL;
}

static void note(tracer *self, pool *scratch, int process, use_kind kind, const char *asked)
{
    if (!asked || !(self->plan->is_trial || is_first_use(history_of(self, process), kind, asked)))
        return;
    const char *path = path_normal(scratch, asked), *real = real_of(scratch, asked),
               *above = !real && (kind == USE_WRITE || kind == USE_APPEND)
                            ? real_of(scratch, path_folder(scratch, asked))
                            : NULL;
    if (above)
        real = path_join(scratch, above, path_name(asked));
    bool is_wanted = !self->plan->folders.count;
    EACH (folder, self->plan->folders)
        is_wanted |= path_inside(path, *folder) || (real && path_inside(real, *folder));
    /* The first is kept whatever it is, to show that tracing works. */
    if (is_wanted || !self->has_worked)
        write_entry(self, (int)kind, process, path, real && !text_is(real, path) ? real : "");
    self->has_worked = true;
}

static bool loses_its_rights(pool *scratch, pid_t thread, const char *program)
{
    struct stat info;
    if (stat(program, &info) != 0 || !(info.st_mode & (S_ISUID | S_ISGID)) ||
        prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
        return false;
    const char *status = file_text(scratch, pool_format(scratch, "/proc/%d/status", thread));
    return status && strstr(status, "\nNoNewPrivs:\t1") &&
           (info.st_mode & S_ISUID ? info.st_uid != geteuid() : info.st_gid != getegid());
}

static void look_at_call(tracer *self, pid_t thread)
{
    pool *scratch = pool_new();
    file_call call = file_calls_read(scratch, thread);
    if (call.obstacle && !self->is_incomplete)
        write_entry(self, OBSTACLE, call.process, call.obstacle, "");
    self->is_incomplete |= call.obstacle != NULL;
    note(self, scratch, call.process, call.appends && self->plan->is_trial ? USE_APPEND : call.kind,
         call.path);
    note(self, scratch, call.process, USE_WRITE, call.new_name);
    if (call.path && call.kind == USE_EXECUTE && !self->unprivileged &&
        loses_its_rights(scratch, thread, call.path))
        self->unprivileged = pool_copy(self->memory, call.path);
    pool_free(scratch);
}

static bool clear_trap(tracer *self, pid_t thread)
{
    pool *scratch = pool_new();
    const char *label = traps_clear(scratch, self->plan->traps, thread);
    if (label)
        write_entry(self, USE_TRAP, thread, pool_format(scratch, "/%s", label), "");
    pool_free(scratch);
    return label;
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

/* Whoever waits for the child's other pipes to close must not wait for this process too. */
static void keep_only_standard_error(void)
{
    dup2(open("/dev/null", O_RDWR), STDIN_FILENO);
    dup2(STDIN_FILENO, STDOUT_FILENO);
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0) != 0)
        for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
            close(descriptor);
}

static _Noreturn void finish(const tracer *self, int status)
{
    if (status && self->unprivileged)
        dprintf(STDERR_FILENO,
                "myelin: %s is setuid or setgid, which has no effect while myelin traces it. Do "
                "what needs those rights before the run\n",
                self->unprivileged);
    end_like(status);
}

static _Noreturn void watch(const trace_plan *plan, pid_t first)
{
    keep_only_standard_error();
    pool *memory = pool_new();
    tracer self = {memory, plan, fopen(plan->log, "ae"), .histories = names_new(memory)};
    for (int status = 0;;) {
        pid_t pid = waitpid(-1, &status, __WALL);
        if (pid < 0 && errno != EINTR)
            _exit(127);
        if (pid < 0)
            continue;
        if (!WIFSTOPPED(status)) {
            if (pid == first)
                finish(&self, status);
            history *past = history_of(&self, pid);
            pool_free(past->memory);
            *past = (history){0};
            continue;
        }
        int event = status >> 16, number = WSTOPSIG(status);
        if (event == PTRACE_EVENT_SECCOMP && self.log)
            look_at_call(&self, pid);
        if (!event && number == SIGTRAP && plan->traps && self.log && clear_trap(&self, pid))
            number = 0;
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
                       PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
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
        /* libuv, and so CMake and Node, would set up a ring whose requests can't be seen. */
        setenv("UV_USE_IO_URING", "0", 1);
        file_calls_stop(plan->looks, plan->is_trial);
    }
}

/* Returns the obstacle, if there is one. */
static const char *read_log(pool *memory, const char *log, file_uses *uses)
{
    buffer content = {0};
    fault unreadable;
    if (file_exists(log) && !file_read(memory, log, 4096 * MIB, &content, &unreadable))
        return pool_copy(memory, unreadable.text);
    if (!content.size)
        return "this system allows no ptrace";
    const char *end = content.bytes + content.size, *obstacle = NULL;
    for (const char *entry = content.bytes; entry < end;) {
        const char *real = entry + strlen(entry) + 1;
        if (*entry == SPOILED)
            return "the list of the files that it used could not be written";
        /* The tracer was killed as it wrote this, so the call was never made. */
        if (!*entry || real >= end)
            break;
        char *path = NULL;
        int process = (int)strtol(entry + 1, &path, 10);
        if (*entry == OBSTACLE)
            obstacle = path;
        else
            PUSH(memory, *uses, (file_use){(use_kind)*entry, path, *real ? real : path, process});
        entry = real + strlen(real) + 1;
    }
    return obstacle;
}

bool trace_load(pool *memory, const char *log, file_uses *uses)
{
    return !read_log(memory, log, uses);
}

const char *trace_obstacle(pool *memory, const char *log)
{
    return read_log(memory, log, &(file_uses){0});
}

bool trace_is_of_the_system(const file_use *use)
{
    return path_inside(use->real, "/proc") || path_inside(use->real, "/sys") ||
           (path_inside(use->real, "/dev") && !path_inside(use->real, "/dev/shm"));
}

file_uses trace_distinct(pool *memory, file_uses uses)
{
    pool *scratch = pool_new();
    names *seen = names_new(scratch);
    file_uses kept = {0};
    EACH (use, uses)
        if (use->kind == USE_EXECUTE ||
            names_add(seen, pool_format(scratch, "%c%s", use->kind, use->path), use))
            PUSH(memory, kept, *use);
    pool_free(scratch);
    return kept;
}
