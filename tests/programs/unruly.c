/* Every way in which a case can go wrong, and a good case after them all. */
#include <myelin.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void loop(myelin_bench *b)
{
    while (myelin_next(b))
        myelin_keep(b);
}

/* Starts a process that outlives the case unless the runner kills it, and logs both. */
static void leave_a_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        sleep(120);
        _exit(0);
    }
    FILE *file = fopen("pids", "a");
    if (file) {
        fprintf(file, "%d\n%d\n", (int)getpid(), (int)child);
        fclose(file);
    }
}

MYELIN_BENCHMARK(crashes, b)
{
    leave_a_child();
    fputs("last words\n", stderr);
    while (myelin_next(b))
        raise(SIGABRT);
}

MYELIN_BENCHMARK(hangs, b)
{
    leave_a_child();
    while (myelin_next(b))
        sleep(120);
}

MYELIN_BENCHMARK(exits, b)
{
    _exit(0);
}

MYELIN_BENCHMARK(fails, b)
{
    while (myelin_next(b))
        myelin_fail(b, "wrong sum: %d", 7);
}

MYELIN_BENCHMARK(fails_afterwards, b)
{
    loop(b);
    myelin_fail(b, "the result is wrong");
}

MYELIN_BENCHMARK(never_loops, b)
{
}

MYELIN_BENCHMARK(leaves_early, b)
{
    for (int count = 0; myelin_next(b) && count < 50; count++)
        continue;
}

MYELIN_BENCHMARK(loops_twice, b)
{
    loop(b);
    loop(b);
}

MYELIN_BENCHMARK(stays_paused, b)
{
    while (myelin_next(b))
        myelin_pause(b);
}

static void die(void)
{
    _exit(3);
}

MYELIN_BENCHMARK(dies_at_exit, b)
{
    atexit(die);
    loop(b);
}

MYELIN_BENCHMARK(skips, b)
{
    myelin_skip(b, "needs %s", "AVX-512");
}

MYELIN_BENCHMARK(chatters, b)
{
    for (int i = 0; i < 20000; i++)
        fputs("end\tfailed\tnot really\n", i % 100 ? stdout : stderr);
    if (getchar() != EOF)
        myelin_fail(b, "standard input is open");
    loop(b);
}
