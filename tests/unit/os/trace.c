#include "support.h"

#include "os/child.h"
#include "util/paths.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/io_uring.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

SUITE(trace);

static file_uses uses;

/* Returns what the command printed. */
static const char *traced(strings command)
{
    trace_plan trace = {.log = "log", .looks = true};
    child_plan plan = {.command = command, .trace = &trace};
    child_result result;
    assert_ok(child_run(mem, &plan, 100e6, &result, &err));
    cr_assert_eq(result.status, 0, "%s", result.log);
    cr_assert(trace_load(mem, trace.log, &uses));
    return result.output.bytes;
}

/* The processes that used a file of the sandbox in this way, in order. */
static const char *users_of(use_kind kind, const char *name)
{
    strings ids = {0};
    EACH (use, uses)
        if (use->kind == kind && text_is(use->real, path_join(mem, path_real(mem, "."), name)))
            PUSH(mem, ids, pool_format(mem, "%d\n", use->process));
    return text_join(mem, ids, "");
}

Test(trace, lists_a_file_once_for_each_process)
{
    put_file("a", "");
    const char *ids = traced(STRINGS("sh", "-c", "echo $$; : <a; : <a; sh -c 'echo $$; : <a'"));
    cr_assert_str_eq(users_of(USE_READ, "a"), ids);
}

Test(trace, takes_a_rename_or_a_link_for_a_write_of_the_new_name)
{
    put_file("folder/a", "");
    assert_ok(file_link("folder", "link", &err));
    const char *id = traced(STRINGS("sh", "-c", "echo $$; exec mv folder/a link/b"));
    cr_assert_str_eq(users_of(USE_READ, "folder/a"), id);
    cr_assert_str_eq(users_of(USE_WRITE, "folder/b"), id);
    id = traced(STRINGS("sh", "-c", "echo $$; exec ln folder/b c"));
    cr_assert_str_eq(users_of(USE_WRITE, "c"), id);
}

/* Has a traced process do the work, which must succeed. Returns the obstacle, or "". */
static const char *traced_work(bool (*work)(void))
{
    int status = -1;
    unlink("log");
    pid_t pid = fork();
    if (pid == 0) {
        trace_begin(&(trace_plan){.log = "log", .looks = true});
        _exit(open("/", O_RDONLY) >= 0 && work() ? 0 : 1);
    }
    waitpid(pid, &status, 0);
    cr_assert_eq(status, 0);
    uses = (file_uses){0};
    const char *obstacle = trace_obstacle(mem, "log");
    cr_assert_eq(trace_load(mem, "log", &uses), !obstacle);
    return obstacle ? obstacle : "";
}

static void *open_a(void *unused)
{
    close(open("a", O_RDONLY));
    return unused;
}

static bool open_in_two_threads(void)
{
    pthread_t other;
    close(open("b", O_RDONLY));
    return pthread_create(&other, NULL, open_a, NULL) == 0 && pthread_join(other, NULL) == 0;
}

Test(trace, gives_a_threads_files_to_its_process)
{
    put_file("a", "");
    put_file("b", "");
    cr_assert_str_empty(traced_work(open_in_two_threads));
    cr_assert_str_not_empty(users_of(USE_READ, "a"));
    cr_assert_str_eq(users_of(USE_READ, "a"), users_of(USE_READ, "b"));
}

/* These are seen even where the kernel then refuses them. */
static bool open_indirectly(void)
{
    struct open_how writing = {.flags = O_WRONLY}, rooted = {.resolve = RESOLVE_IN_ROOT};
    syscall(SYS_openat2, AT_FDCWD, "folder/a", &writing, sizeof writing);
    syscall(SYS_openat2, open("folder", O_PATH), "/b", &rooted, sizeof rooted);
    syscall(SYS_execveat, open("folder/c", O_PATH), "", STRINGS("c").at, environ, AT_EMPTY_PATH);
    return open(pool_format(mem, "/dev/fd/%d", open("folder/d", O_PATH)), O_RDONLY) >= 0 &&
           chdir("folder") == 0 && open("/proc/self/cwd/e", O_RDONLY) >= 0;
}

Test(trace, sees_openat2_and_names_that_go_through_a_descriptor)
{
    for (const char *name = "abcde"; *name; name++)
        put_file(pool_format(mem, "folder/%c", *name), "");
    cr_assert_str_empty(traced_work(open_indirectly));
    cr_assert_str_not_empty(users_of(USE_WRITE, "folder/a"));
    cr_assert_str_not_empty(users_of(USE_READ, "folder/b"));
    cr_assert_str_not_empty(users_of(USE_EXECUTE, "folder/c"));
    cr_assert_str_not_empty(users_of(USE_READ, "folder/d"));
    cr_assert_str_not_empty(users_of(USE_READ, "folder/e"));
}

#ifdef __x86_64__
enum { I386_OPEN = 5, I386_READLINK = 85 /* which is creat() for a 64-bit program */ };

static int call_as_i386(int number, const char *path)
{
    char *low =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    memcpy(low, path, strlen(path) + 1);
    __asm__ volatile("int $0x80"
                     : "+a"(number)
                     : "b"(low), "c"(0), "d"(0)
                     : "memory", "r8", "r9", "r10", "r11");
    return number;
}

static bool open_as_i386(void)
{
    call_as_i386(I386_READLINK, "b");
    return call_as_i386(I386_OPEN, "a") >= 0;
}

Test(trace, reads_the_calls_of_a_32_bit_program)
{
    put_file("a", "");
    int status = -1;
    if (fork() == 0)
        _exit(!open_as_i386());
    if (wait(&status) < 0 || status)
        cr_skip_test("this kernel runs no 32-bit programs");
    cr_assert_str_empty(traced_work(open_as_i386));
    cr_assert_str_not_empty(users_of(USE_READ, "a"));
    cr_assert_str_empty(users_of(USE_WRITE, "b"));
}

static bool open_as_x32(void)
{
    syscall(__X32_SYSCALL_BIT | SYS_open, "a", O_RDONLY);
    return true;
}

Test(trace, is_incomplete_after_a_call_of_an_unknown_kind)
{
    assert_has(traced_work(open_as_x32), "of a kind that myelin can't read");
}
#endif

static bool submit(unsigned flags, struct io_uring_sqe request)
{
    struct io_uring_params setup = {.flags = flags};
    int ring = (int)syscall(SYS_io_uring_setup, 4, &setup);
    if (ring < 0)
        return false;
    struct io_uring_sqe *slots =
        mmap(NULL, 4 * sizeof *slots, PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
    unsigned *queue = mmap(NULL, setup.sq_off.array + 4 * sizeof *queue, PROT_WRITE, MAP_SHARED,
                           ring, IORING_OFF_SQ_RING);
    slots[3] = request;
    queue[setup.sq_off.array / sizeof *queue] = 3;
    queue[setup.sq_off.tail / sizeof *queue] = 1;
    return syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_SQ_WAKEUP,
                   NULL, 0) == 1;
}

static bool read_through_a_ring(void)
{
    char byte = 0;
    return submit(0, (struct io_uring_sqe){.opcode = IORING_OP_READ,
                                           .fd = open("a", O_RDONLY),
                                           .addr = (uintptr_t)&byte,
                                           .len = 1}) &&
           byte == 'x';
}

static bool open_through_a_ring(void)
{
    return submit(0, (struct io_uring_sqe){
                         .opcode = IORING_OP_OPENAT, .fd = AT_FDCWD, .addr = (uintptr_t) "a"});
}

static bool have_the_kernel_poll(void)
{
    return submit(IORING_SETUP_SQPOLL, (struct io_uring_sqe){.opcode = IORING_OP_NOP});
}

Test(trace, lets_io_uring_work_and_is_incomplete_if_that_may_open_a_file)
{
    put_file("a", "x");
    struct io_uring_params setup = {0};
    if (syscall(SYS_io_uring_setup, 1, &setup) < 0 || !(setup.features & IORING_FEAT_LINKED_FILE))
        cr_skip_test("this system has no io_uring, or one from before Linux 5.18");
    cr_assert_str_empty(traced_work(read_through_a_ring));
    assert_has(traced_work(open_through_a_ring), "io_uring");
    assert_has(traced_work(have_the_kernel_poll), "io_uring");
}

static bool open_many(void)
{
    for (int i = 0; i < 200; i++)
        close(open(pool_format(mem, "%d", i), O_RDONLY));
    return true;
}

Test(trace, is_incomplete_if_its_log_is_cut_short)
{
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, before.rlim_max});
    const char *obstacle = traced_work(open_many);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_has(obstacle, "could not be written");
}

Test(trace, keeps_setuid_working_or_names_it_as_the_cause)
{
    strings command = STRINGS("sh", "-c", "test $(./id -u) = 1");
    child_output(mem, STRINGS("sh", "-c", "cp $(command -v id) . && chown 1 id && chmod u+s id"),
                 100e6);
    if (geteuid() != 0 || !child_output(mem, command, 100e6))
        cr_skip_test("only root can make a program that runs as another user");
    if (prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN) == 1)
        traced(command);
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct rights[2] = {0};
    syscall(SYS_capget, &header, rights);
    rights[0].effective &= ~(1U << CAP_SYS_ADMIN);
    cr_assert_eq(syscall(SYS_capset, &header, rights), 0);
    child_plan plan = {.command = command, .trace = &(trace_plan){.log = "log"}};
    child_result result;
    assert_ok(child_run(mem, &plan, 100e6, &result, &err));
    cr_assert_neq(result.status, 0);
    assert_has(result.log, "id is setuid or setgid, which has no effect while myelin traces it");
}
