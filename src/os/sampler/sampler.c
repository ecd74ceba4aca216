#include "os/sampler/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

/* Timers of CPU time fire only at the scheduler's ticks, so these are of wall time. Each interval
 * is drawn by chance around the period, or a loop with the same period would be seen at one place.
 */
#define PERIOD_NS UINT64_C(60000)
/* An idle thread costs as much to look at as a busy one, so many threads get longer periods. */
#define THREADS_A_PERIOD 4

typedef struct {
    timer_t timer;
    bool has_timer;
    bool runs_loop, is_inside; /* any other thread counts while some loop runs */
    uint64_t armed_ns, cpu_ns, period_ns;
    long sleeps;
} thread_state;

static myelin_samples *shared;
static PER_THREAD thread_state own;
static _Atomic uint64_t threads;
static pthread_key_t ending;

static int read_clock(clockid_t clock, struct timespec *now)
{
    FIND_NEXT(clock_gettime);
    return next(clock, now);
}

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    read_clock(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

EXPORTED myelin_loop_mark myelin_mark_loop_;

void myelin_mark_loop_(bool is_inside)
{
    if (shared && own.is_inside != is_inside)
        shared->in_loop += is_inside ? 1 : -1;
    own.runs_loop = true;
    own.is_inside = is_inside;
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
    bool is_end = shared && shared->loop == MYELIN_LOOP_READS_CPU_CLOCK &&
                  (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID),
         was_inside = own.is_inside;
    if (is_end && was_inside)
        myelin_mark_loop_(false);
    int result = read_clock(clock, now);
    if (is_end && !was_inside)
        myelin_mark_loop_(true);
    return result;
}

/* Only once the handler's work is done, so that a deep stack does not bring the next sample on. */
static void arm(void)
{
    own.period_ns = PERIOD_NS * (1 + threads / THREADS_A_PERIOD);
    uint64_t chance = clock_ns(CLOCK_MONOTONIC) * UINT64_C(0x9e3779b97f4a7c15) >> 32,
             wait_ns = own.period_ns / 2 + chance % own.period_ns;
    struct itimerspec when = {
        .it_value = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)}};
    timer_settime(own.timer, 0, &when, NULL);
    own.armed_ns = clock_ns(CLOCK_MONOTONIC);
    own.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

typedef struct {
    void *addresses[MYELIN_MOST_FRAMES];
    size_t count;
} call_stack;

static _Unwind_Reason_Code add_address(struct _Unwind_Context *frame, void *context)
{
    call_stack *stack = context;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder has no other type for it. */
    void *address = (void *)_Unwind_GetIP(frame);
    if (!address || stack->count == MYELIN_MOST_FRAMES)
        return _URC_END_OF_STACK;
    stack->addresses[stack->count++] = address;
    return _URC_NO_REASON;
}

/* `trampoline` is the frame between the handler and the code that it interrupted.
 *
 * The unwinder has to be this library's own copy, from -static-libgcc. The program's takes a lock
 * and allocates once a JIT has registered frames with it, and the signal may come in a throw or in
 * malloc. So a stack ends at generated code. */
static size_t unwind(const void *trampoline, uint64_t *frames)
{
    call_stack stack;
    stack.count = 0;
    _Unwind_Backtrace(add_address, &stack);
    size_t first = 0, kept = 0;
    while (first < stack.count && stack.addresses[first++] != trampoline)
        continue;
    uint64_t sampler = sampler_frame(shared, (void *)unwind) >> MYELIN_MODULE_SHIFT;
    bool is_in_wrapper = sampler_waited_in != NULL;
    if (is_in_wrapper)
        frames[kept++] = sampler_frame(shared, sampler_waited_in);
    for (size_t i = first; i < stack.count; i++) {
        /* A return address may belong to the next line, or to the next function. */
        uint64_t frame = sampler_frame(shared, (char *)stack.addresses[i] - (i > first));
        if (frame >> MYELIN_MODULE_SHIFT == sampler)
            is_in_wrapper = false;
        else if (!is_in_wrapper)
            frames[kept++] = frame;
    }
    return kept;
}

static void record(const void *trampoline, uint64_t weight_ns)
{
    uint64_t frames[MYELIN_MOST_FRAMES + 1];
    size_t count = unwind(trampoline, frames);
    if (!count || !weight_ns)
        return;
    uint64_t start = atomic_fetch_add(&shared->used, count + 1), end = start + count + 1;
    if (end > MYELIN_SAMPLE_WORDS)
        return;
    memcpy(&shared->words[start + 1], frames, count * sizeof *frames);
    shared->words[start] = weight_ns << MYELIN_WEIGHT_SHIFT | count;
}

/* A wait counts on the loop's own thread, and only while no other thread runs: the time then
 * belongs to the other's function. Time that went to other programs never counts. */
static void take_sample(const void *trampoline, bool has_slept)
{
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - own.cpu_ns,
             now_ns = clock_ns(CLOCK_MONOTONIC), wall_ns = now_ns - own.armed_ns;
    bool has_waited = has_slept && cpu_ns < wall_ns / 2;
    if (own.runs_loop)
        shared->loop_ns += has_waited ? wall_ns : cpu_ns;
    else if (!has_waited)
        shared->others_ran_ns = now_ns;
    uint64_t quiet_ns = shared->others_ran_ns + 4 * own.period_ns,
             from_ns = quiet_ns > own.armed_ns ? quiet_ns : own.armed_ns;
    if (!has_waited)
        record(trampoline, cpu_ns);
    else if (own.runs_loop)
        record(trampoline, now_ns > from_ns ? now_ns - from_ns : 0);
}

static void on_signal(int number)
{
    (void)number;
    if (!own.has_timer)
        return;
    int cause = errno;
    struct rusage used = {0};
    getrusage(RUSAGE_THREAD, &used);
    if (shared->is_open && (own.runs_loop ? own.is_inside : shared->in_loop > 0))
        take_sample(__builtin_return_address(0), used.ru_nvcsw != own.sleeps);
    own.sleeps = used.ru_nvcsw;
    arm();
    errno = cause;
}

static void end_thread(void *unused)
{
    (void)unused;
    own.has_timer = false;
    timer_delete(own.timer);
    threads--;
}

static void start_thread(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLER_SIGNAL};
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    if (!(own.has_timer = timer_create(CLOCK_MONOTONIC, &event, &own.timer) == 0))
        return;
    threads++;
    pthread_setspecific(ending, &own);
    arm();
    /* A pool's threads often start with every signal blocked. */
    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, SAMPLER_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, NULL);
}

static void start_child(void)
{
    own = (thread_state){0};
    threads = 0;
    start_thread();
}

typedef struct {
    void *(*function)(void *);
    void *argument;
} thread_job;

static void *run_thread(void *context)
{
    thread_job job = *(thread_job *)context;
    free(context);
    start_thread();
    return job.function(job.argument);
}

static void start_process(void)
{
    const char *path = getenv(MYELIN_SAMPLES_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED || pthread_key_create(&ending, end_thread))
        return;
    shared = mapped;
    shared->processes++;
    /* The runner's child leads its own group, and still does after an exec. */
    if (shared->loop == MYELIN_LOOP_IS_WHOLE_RUN && getpgrp() == getpid())
        myelin_mark_loop_(true);
    sigaction(SAMPLER_SIGNAL, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART},
              NULL);
    pthread_atfork(NULL, NULL, start_child);
    start_thread();
}

/* Another library's constructor may come first, and start threads. */
__attribute__((constructor)) static void start_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_process);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *settings,
                            void *(*function)(void *), void *argument)
{
    FIND_NEXT(pthread_create);
    start_once();
    thread_job *job = shared ? malloc(sizeof *job) : NULL;
    if (!job)
        return next(thread, settings, function, argument);
    *job = (thread_job){function, argument};
    int failure = next(thread, settings, run_thread, job);
    if (failure)
        free(job);
    return failure;
}
