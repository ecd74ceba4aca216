#include "os/child.h"

#include "harness/common/clock.h"
#include "harness/common/number.h"
#include "os/cleaner.h"
#include "os/deadline.h"
#include "os/recent.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Clear of the low descriptors that wrapper scripts redirect. */
enum { SOCKET_DESCRIPTOR = 100 };
/* No wait is longer, for the sake of a watcher, and of kernels before 5.3, which have no pidfd. */
#define LOOK_UP_US 50e3
#define OUTPUT_LIMIT (256 * MIB)

void child_signal_when_orphaned(int number)
{
    prctl(PR_SET_PDEATHSIG, number);
}

/* Returns only if the program could not be started. */
static void become(const child_plan *plan, pid_t runner, int data, int log)
{
    if (plan->has_no_terminal)
        setsid();
    else
        setpgid(0, 0);
    /* By the child, since it could start others before the runner is next scheduled. */
    cleaner_watch(getpid());
    child_signal_when_orphaned(SIGKILL);
    if (getppid() != runner)
        _exit(127);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);

    if (dup2(open(plan->input ? plan->input : "/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0)
        return;
    log = plan->shows_output ? fcntl(plan->shows_output, F_DUPFD_CLOEXEC, SOCKET_DESCRIPTOR + 1)
                             : log;
    dup2(plan->reads == READ_SOCKET ? log : data, STDOUT_FILENO);
    if (!plan->shows_log)
        dup2(plan->reads == READ_BOTH ? data : log, STDERR_FILENO);
    if (plan->reads == READ_SOCKET) {
        char number[16];
        snprintf(number, sizeof number, "%d", fcntl(data, F_DUPFD, SOCKET_DESCRIPTOR));
        setenv(plan->socket_variable, number, 1);
    }
    EACH (entry, plan->environment) {
        if (strchr(*entry, '='))
            putenv((char *)*entry);
        else
            unsetenv(*entry);
    }
    if (plan->folder && chdir(plan->folder) != 0)
        return;
    if (plan->has_fixed_addresses)
        personality(ADDR_NO_RANDOMIZE);
    if (plan->has_small_pages)
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    if (plan->trace)
        trace_begin(plan->trace);
    execvp(plan->command.at[0], (char *const *)plan->command.at);
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool is_cut_off(const child *self)
{
    return self->is_timed && deadline_has_passed();
}

bool child_start(child *self, const child_plan *plan, fault *error)
{
    *self = (child){
        .data = -1, .log = -1, .exit = -1, .usage = plan->usage, .is_timed = plan->is_timed};
    if (is_cut_off(self))
        return FAIL_IN(error, plan->command.at[0], "was not started, as %s", deadline_cause());
    if (!cleaner_start(error))
        return false;
    int data[2] = {-1, -1}, log[2] = {-1, -1}, problem[2] = {-1, -1};
    bool piped =
        (plan->reads == READ_SOCKET ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, data)
                                    : pipe2(data, O_CLOEXEC)) == 0 &&
        pipe2(log, O_CLOEXEC) == 0 && pipe2(problem, O_CLOEXEC) == 0;
    pid_t runner = getpid(), pid = piped ? fork() : -1;
    int cause = pid < 0 ? errno : 0;
    if (pid == 0) {
        become(plan, runner, data[1], log[1]);
        cause = errno;
        _exit(write(problem[1], &cause, sizeof cause) < 0 ? 126 : 127);
    }
    close_end(&data[1]);
    close_end(&log[1]);
    close_end(&problem[1]);
    self->data = data[0];
    self->log = log[0];
    if (pid > 0) {
        self->pid = pid;
        self->exit = (int)syscall(SYS_pidfd_open, pid, 0);
        /* A successful exec closes this pipe with nothing in it. */
        if (read(problem[0], &cause, sizeof cause) != sizeof cause)
            cause = 0;
    }
    close_end(&problem[0]);
    if (!cause)
        return true;
    child_finish(self, 0);
    return FAIL_IN(error, plan->command.at[0], "cannot run: %s", strerror(cause));
}

static void read_log(child *self)
{
    char bytes[65536];
    ssize_t got = read(self->log, bytes, sizeof bytes);
    if (got <= 0) {
        close_end(&self->log);
        return;
    }
    size_t fresh = (size_t)got < sizeof self->tail ? (size_t)got : sizeof self->tail;
    size_t kept =
        self->tail_size + fresh > sizeof self->tail ? sizeof self->tail - fresh : self->tail_size;
    memmove(self->tail, self->tail + self->tail_size - kept, kept);
    memcpy(self->tail + kept, bytes + got - fresh, fresh);
    self->tail_size = kept + fresh;
}

/* Waits for the exit or for output on `data` (-1 for none), draining the log meanwhile. */
static bool await_output(child *self, int data, double wait_us)
{
    struct pollfd watched[] = {
        {data, POLLIN, 0}, {self->log, POLLIN, 0}, {self->pid ? self->exit : -1, POLLIN, 0}};
    struct timespec wait = {0, wait_us > 0 ? (long)(wait_us * 1e3) : 0};
    if (ppoll(watched, COUNT(watched), &wait, NULL) <= 0)
        return false;
    if (watched[1].revents)
        read_log(self);
    return watched[0].revents != 0;
}

/* Leaves the child unreaped, so that its group's number can't be reused before it is killed. */
static bool has_exited(const child *self)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)self->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

ssize_t child_read(child *self, char *bytes, size_t size, double deadline_us)
{
    for (bool exited = false;; exited = has_exited(self)) {
        double left_us = deadline_us - myelin_now_us();
        if (await_output(self, self->data,
                         exited                 ? 0
                         : left_us < LOOK_UP_US ? left_us
                                                : LOOK_UP_US)) {
            ssize_t got = read(self->data, bytes, size);
            return got > 0 ? got : CHILD_ENDED;
        }
        if (exited)
            return CHILD_ENDED;
        if (left_us <= 0 || is_cut_off(self))
            return CHILD_LATE;
    }
}

/* The main thread's own times can be read only until the process is reaped. */
static void read_main_thread(pid_t pid, double *cpu_us, double *queued_us)
{
    pool *scratch = pool_new();
    const char *text = file_text(scratch, pool_format(scratch, "/proc/%d/schedstat", (int)pid));
    char *rest = NULL;
    double cpu_ns = text ? strtod(text, &rest) : 0;
    *cpu_us = cpu_ns > 0 ? cpu_ns / 1e3 : NAN;
    *queued_us = rest && cpu_ns > 0 ? strtod(rest, NULL) / 1e3 : NAN;
    pool_free(scratch);
}

static void reap(child *self)
{
    double main_us = NAN, queued_us = NAN;
    siginfo_t ended;
    if (self->usage && waitid(P_PID, (id_t)self->pid, &ended, WEXITED | WNOWAIT) == 0)
        read_main_thread(self->pid, &main_us, &queued_us);
    struct rusage used = {0};
    while (wait4(self->pid, &self->status, 0, &used) < 0 && errno == EINTR)
        continue;
    double all_us = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e6 +
                    (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    if (self->usage)
        *self->usage = (child_usage){used.ru_nvcsw, all_us, 1 - main_us / all_us, queued_us,
                                     used.ru_inblock > 0};
    self->pid = 0;
}

bool child_finish(child *self, double deadline_us)
{
    bool in_time = true;
    close_end(&self->data);
    if (self->pid) {
        /* Without a pidfd, the log closing wakes this up, and the exit follows in microseconds. */
        double nap_us = 20;
        while (!(in_time = has_exited(self)) && myelin_now_us() < deadline_us &&
               !is_cut_off(self)) {
            await_output(self, -1, self->log >= 0 ? LOOK_UP_US : nap_us);
            if (self->log < 0 && nap_us < LOOK_UP_US)
                nap_us *= 1.5;
        }
        kill(-self->pid, SIGKILL);
        kill(self->pid, SIGKILL);
        cleaner_forget(self->pid);
        reap(self);
        close_end(&self->exit);
        await_output(self, -1, 0);
    }
    close_end(&self->log);
    return in_time;
}

void child_freeze(const child *self, bool frozen)
{
    siginfo_t info;
    if (self->pid && kill(-self->pid, frozen ? SIGSTOP : SIGCONT) == 0 && frozen)
        waitid(P_PID, (id_t)self->pid, &info, WSTOPPED | WEXITED | WNOWAIT);
}

const char *child_ending(pool *memory, int status)
{
    if (!WIFSIGNALED(status))
        return pool_format(memory, "exited with status %d", WEXITSTATUS(status));
    static const char *const known[NSIG] = {
        [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
        [SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
        [SIGKILL] = "KILL", [SIGUSR1] = "USR1", [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2",
        [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM", [SIGXCPU] = "XCPU",
        [SIGXFSZ] = "XFSZ", [SIGSYS] = "SYS"};
    int number = WTERMSIG(status) % NSIG;
    return pool_format(memory, "crashed with SIG%s (%s)", known[number] ? known[number] : "NAL",
                       strsignal(number));
}

const char *child_tail(pool *memory, const child *self)
{
    char *text = pool_slice(memory, self->tail, self->tail_size);
    for (size_t i = 0; i < self->tail_size; i++)
        if (!text[i])
            text[i] = ' ';
    const char *newline = self->tail_size == sizeof self->tail ? strchr(text, '\n') : NULL;
    return text_trim(memory, newline && newline[1] ? newline : text);
}

bool child_run(pool *memory, const child_plan *plan, double timeout_us, child_result *result,
               fault *error)
{
    child process;
    return child_start(&process, plan, error) &&
           child_collect(memory, &process, plan, timeout_us, result, error);
}

/* An exit with 0 that is no success gets a bit that none of the macros of waitpid() looks at. */
static int judged_status(const child_plan *plan, int status)
{
    if (!plan->good_codes.count || !WIFEXITED(status))
        return status;
    EACH (code, plan->good_codes)
        if (strtol(*code, NULL, 10) == WEXITSTATUS(status))
            return 0;
    return status | 1 << 16;
}

bool child_collect(pool *memory, child *process, const child_plan *plan, double timeout_us,
                   child_result *result, fault *error)
{
    double deadline_us = myelin_now_us() + timeout_us;
    text_builder builder;
    FILE *out = text_open(&builder);
    char bytes[65536];
    size_t total = 0;
    ssize_t got = 0;
    while (total <= OUTPUT_LIMIT && myelin_now_us() < deadline_us && !is_cut_off(process) &&
           (got = child_read(process, bytes, sizeof bytes,
                             fmin(deadline_us, myelin_now_us() + LOOK_UP_US))) != CHILD_ENDED) {
        size_t size = got > 0 ? (size_t)got : 0;
        total += fwrite(bytes, 1, size, out);
        if (plan->watch && plan->watch(plan->context, bytes, size))
            deadline_us = myelin_now_us() + timeout_us;
    }
    bool in_time =
        child_finish(process, got == CHILD_ENDED ? deadline_us : 0) && got == CHILD_ENDED;
    *result = (child_result){{text_close(memory, &builder), total},
                             child_tail(memory, process),
                             judged_status(plan, process->status)};
    if (total > OUTPUT_LIMIT)
        return FAIL_LIMIT(error, ((place){plan->command.at[0], 0, 0}),
                          "printed more than the limit of %zu MiB", OUTPUT_LIMIT / MIB);
    return in_time || FAIL_IN(error, plan->command.at[0], "did not finish within %s",
                              myelin_time_label(timeout_us).text);
}

const char *child_output(pool *memory, strings command, double timeout_us)
{
    child_plan plan = {.command = command};
    child_result result;
    fault ignored;
    if (!child_run(memory, &plan, timeout_us, &result, &ignored) || result.status)
        return NULL;
    return text_trim(memory, result.output.bytes);
}

const char *child_self(pool *memory)
{
    const char *path = path_real(memory, "/proc/self/exe");
    return path ? path : "myelin";
}
