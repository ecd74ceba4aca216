/* Cases that do more than compute. Copies named `old` and `new` are the two sides of a paired run.
 */
#include "chain.h"

#include <myelin.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALL_NS = 20000 };

static bool is_new(void)
{
    return strcmp(program_invocation_short_name, "new") == 0;
}

static void work(myelin_bench *b, int64_t call_ns)
{
    while (myelin_next(b))
        spend(call_ns);
}

/* From 1, for each side apart. */
static long count_process(void)
{
    int log = open(is_new() ? "new.count" : "old.count", O_WRONLY | O_CREAT | O_APPEND, 0666);
    long count = write(log, "x", 1) == 1 ? lseek(log, 0, SEEK_CUR) : 0;
    close(log);
    return count;
}

/* The first is later than a median's verdict. */
MYELIN_BENCHMARK(some_processes, b)
{
    long number = count_process();
    work(b, is_new() && number > 15 && number % 4 == 0 ? 20 * CALL_NS : CALL_NS);
}

MYELIN_BENCHMARK(same_tail, b)
{
    work(b, count_process() % 4 == is_new() ? 20 * CALL_NS : CALL_NS);
}

MYELIN_BENCHMARK(rare_stall, b)
{
    for (long call = 1; myelin_next(b); call++)
        spend(is_new() && call % 400 == 0 ? 1000 * CALL_NS : CALL_NS);
}

MYELIN_BENCHMARK(fills_a_table, b)
{
    for (bool is_filled = !is_new(); myelin_next(b); is_filled = true)
        spend(is_filled ? CALL_NS : 5000 * CALL_NS);
}

MYELIN_BENCHMARK(a_little_faster, b)
{
    work(b, is_new() ? CALL_NS * 95 / 100 : CALL_NS);
}

MYELIN_BENCHMARK(scratch_file, b)
{
    FILE *file = fopen("scratch", "w");
    fputs(is_new() ? "xxx" : "x", file);
    fclose(file);
    for (struct stat info; myelin_next(b) && stat("scratch", &info) == 0;)
        spend(info.st_size * CALL_NS);
}

MYELIN_BENCHMARK(shared_log, b)
{
    FILE *file = fopen("log", "a");
    fputs("entered\n", file);
    fclose(file);
    work(b, CALL_NS);
}

/* The helper lives until the process ends. A daemon's parent is gone at once. */
static void work_beside_helper(myelin_bench *b, bool is_daemon)
{
    int lifeline[2];
    pid_t child = pipe(lifeline) == 0 ? fork() : -1;
    if (child == 0) {
        close(lifeline[1]);
        _exit(is_daemon && fork() ? 0 : (int)read(lifeline[0], &(char){0}, 1));
    }
    if (is_daemon)
        waitpid(child, NULL, 0);
    work(b, CALL_NS);
}

MYELIN_BENCHMARK(has_a_child, b)
{
    work_beside_helper(b, false);
}

MYELIN_BENCHMARK(has_a_daemon, b)
{
    work_beside_helper(b, true);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

MYELIN_BENCHMARK(late_thread, b)
{
    pthread_t thread;
    if (count_process() > 3)
        pthread_create(&thread, NULL, idle, NULL);
    work(b, CALL_NS);
}

MYELIN_BENCHMARK(counts_cpus, b)
{
    for (cpu_set_t allowed; myelin_next(b); spend(CALL_NS))
        sched_getaffinity(0, sizeof allowed, &allowed);
}
