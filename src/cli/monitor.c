#include "cli/commands.h"

#include "cli/console.h"
#include "gpu/platform/monitor.h"
#include "harness/common/clock.h"
#include "report/escape.h"
#include "util/text.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* CPU use needs two readings, so the first tick waits, though never long. */
#define FIRST_TICK_US 100e3
enum { BAR_WIDTH = 30 };

static volatile sig_atomic_t stopping;

static void stop(int signal_number)
{
    stopping = signal_number;
}

/* False when it is time to end: on a signal, or because the reader has gone. */
static bool wait_until(double time_us)
{
    sigset_t handled, before;
    sigemptyset(&handled);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    sigprocmask(SIG_BLOCK, &handled, &before);
    struct pollfd output = {STDOUT_FILENO, 0, 0};
    for (double left_us;
         !stopping && !output.revents && (left_us = fmin(time_us - myelin_now_us(), 3600e6)) > 0;)
        ppoll(&output, 1,
              &(struct timespec){(time_t)(left_us / 1e6), (long)(fmod(left_us, 1e6) * 1e3)},
              &before);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return !stopping && !output.revents;
}

static const char *amount(pool *memory, const cJSON *tick, const char *name, const char *unit)
{
    double value = json_number(tick, name);
    return isnan(value) ? "unknown" : pool_format(memory, "%.0f%s", value, unit);
}

static const char *gauge(pool *memory, const char *label, double share, const char *detail)
{
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 0.5 < share * BAR_WIDTH ? '#' : '.';
    return pool_format(memory, "%-12s [%s] %s", label, bar, detail);
}

static const char *screen(pool *memory, const monitor *source, const cJSON *tick, bool first)
{
    strings lines = {0}, events = json_strings(memory, json_get(tick, "gpu_throttle_reasons"));
    PUSH(memory, lines,
         pool_format(memory, "myelin monitor   %s   Ctrl-C ends", json_text(tick, "timestamp")));
    PUSH(memory, lines, "");
    PUSH(memory, lines,
         gauge(memory, "CPU", json_number(tick, "cpu_util") / 100,
               pool_format(memory, "%s, %s", amount(memory, tick, "cpu_util", "%"),
                           amount(memory, tick, "cpu_cores", " usable cores"))));
    if (source->has_gpu) {
        PUSH(memory, lines,
             gauge(memory, "GPU", json_number(tick, "gpu_util") / 100,
                   amount(memory, tick, "gpu_util", "%")));
        PUSH(memory, lines,
             gauge(memory, "Memory",
                   json_number(tick, "gpu_mem") / json_number(tick, "gpu_mem_total"),
                   pool_format(memory, "%s of %s", amount(memory, tick, "gpu_mem", ""),
                               amount(memory, tick, "gpu_mem_total", " MiB"))));
        PUSH(memory, lines,
             gauge(memory, "Temperature", json_number(tick, "gpu_temp") / 100,
                   amount(memory, tick, "gpu_temp", " C")));
        PUSH(memory, lines,
             pool_format(memory, "Clocks       %s, memory %s",
                         amount(memory, tick, "gpu_clock_mhz", " MHz"),
                         amount(memory, tick, "gpu_mem_clock_mhz", " MHz")));
        PUSH(memory, lines,
             pool_format(memory, "Power        %s", amount(memory, tick, "gpu_power_w", " W")));
        PUSH(memory, lines,
             pool_format(memory, "Held down by %s",
                         events.count                             ? text_join(memory, events, ", ")
                         : json_get(tick, "gpu_throttle_reasons") ? "nothing"
                                                                  : "unknown"));
        PUSH(memory, lines,
             pool_format(memory, "UUID         %s", escape_plain(memory, source->device.uuid)));
    } else {
        PUSH(memory, lines,
             pool_format(memory, "No GPU       %.66s", escape_plain(memory, source->no_gpu)));
    }
    if (json_text(tick, "gpu_fault"))
        PUSH(memory, lines, pool_format(memory, "Fault        %s", json_text(tick, "gpu_fault")));
    /* Drawn over the last screen, erasing each line's rest, so that nothing flickers. */
    return pool_format(memory, "%s\033[H%s\033[K\n\033[J", first ? "\033[2J" : "",
                       text_join(memory, lines, "\033[K\n"));
}

/* Without stdio, so that a signal or a closed pipe leaves nothing to flush. Returns errno. */
static int emit(const char *text)
{
    return write_all(STDOUT_FILENO, text) ? 0 : errno;
}

int command_monitor(pool *memory, const options *given, fault *error)
{
    const key samples_key = {.name = "--samples",
                             .kind = KEY_WHOLE,
                             .fallback = "18446744073709551615",
                             .least = 1,
                             .most = UINT64_MAX};
    const key interval_key = {.name = "--interval", .kind = KEY_TIME, .fallback = "1s", .least = 1};
    struct sigaction action = {.sa_handler = stop};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    setting samples, period;
    monitor source;
    if (!options_value(memory, &samples_key, given->samples, &samples, error) ||
        !options_value(memory, &interval_key, given->interval, &period, error) ||
        !monitor_start(memory, given->gpu, &source, error))
        return EXIT_TROUBLE;

    bool live = !given->json && console_is_terminal(STDOUT_FILENO);
    double due_us = myelin_now_us() + fmin(period.number, FIRST_TICK_US);
    int cause = 0;
    for (uint64_t count = 0; count < samples.whole && !cause && wait_until(due_us); count++) {
        pool *scratch = pool_new();
        const cJSON *tick = monitor_tick(scratch, &source);
        cause = emit(live ? screen(scratch, &source, tick, !count)
                          : pool_format(scratch, "%s\n", json_print_line(scratch, tick)));
        pool_free(scratch);
        /* Ticks stay on their grid, and those that a stall has missed are not made up. */
        due_us += period.number * (1 + floor((myelin_now_us() - due_us) / period.number));
    }
    return !cause || cause == EPIPE || cause == EINTR
               ? EXIT_PASSED
               : TROUBLE(error, "cannot write to standard output: %s", strerror(cause));
}
