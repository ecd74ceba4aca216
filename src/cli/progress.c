/* How far a benchmark has got: a line that is written over on a terminal, and now and then in a
 * log. */
#include "cli/console.h"

#include "harness/common/clock.h"
#include "os/deadline.h"
#include "os/process.h"
#include "report/escape.h"
#include "results/run_turn.h"
#include "util/text.h"

#include <math.h>
#include <unistd.h>

#define FIRST_LINE_US 5e6
#define BETWEEN_LINES_US 20e6
#define BETWEEN_DRAWINGS_US 100e3

enum { WIDTH = 78 };

static struct {
    const char *benchmark, *stage;
    double stage_began_us, next_line_us, first_share, share;
    bool is_on_screen;
} state;

static const char *estimate(pool *memory, double now_us)
{
    double gained = state.share - state.first_share,
           left_us = fmin((now_us - state.stage_began_us) * (1 - state.share) / gained,
                          deadline_left_us());
    if (!isfinite(left_us))
        return "";
    return left_us < 90e6 ? pool_format(memory, ", about %.0f s left", ceil(left_us / 1e6))
                          : pool_format(memory, ", about %.0f min left", left_us / 60e6);
}

/* CTest keeps what a test prints until that has ended, unless it is verbose. */
static int log_descriptor(pool *memory)
{
    strings words = process_arguments(memory, getppid());
    bool is_heard = !run_turn_is_under_ctest(memory);
    EACH (word, words)
        is_heard |= text_starts(*word, "-V") || text_is(*word, "--verbose") ||
                    text_is(*word, "--extra-verbose");
    int borrowed = is_heard ? -1 : process_borrow_output(memory, getppid(), STDERR_FILENO);
    return borrowed < 0 ? STDERR_FILENO : borrowed;
}

static void show_progress(const char *stage, const char *name, double share_done)
{
    double now_us = myelin_now_us();
    if (stage != state.stage || share_done == 0) {
        state.stage_began_us = now_us;
        state.share = state.first_share = share_done;
    }
    state.stage = stage;
    state.share = fmax(state.share, share_done);
    bool is_terminal = console_is_terminal(STDERR_FILENO);
    if (now_us < state.next_line_us && (!is_terminal || state.is_on_screen))
        return;
    pool *scratch = pool_new();
    const char *text = pool_format(scratch, "%s, %.0f%% done%s", stage, floor(100 * state.share),
                                   estimate(scratch, now_us));
    if (is_terminal)
        fprintf(stderr, "\r%-*.*s", WIDTH, WIDTH,
                pool_format(scratch, "%s: %s", text, escape_plain(scratch, name)));
    else
        dprintf(log_descriptor(scratch), "myelin: %s: %s\n", escape_plain(scratch, state.benchmark),
                text);
    pool_free(scratch);
    state.is_on_screen = is_terminal;
    state.next_line_us = now_us + (is_terminal ? BETWEEN_DRAWINGS_US : BETWEEN_LINES_US);
}

progress_hook *console_progress(const char *benchmark)
{
    state.benchmark = benchmark;
    state.next_line_us = myelin_now_us() + FIRST_LINE_US;
    return show_progress;
}

void console_end_progress(void)
{
    if (state.is_on_screen)
        fprintf(stderr, "\r%*s\r", WIDTH, "");
    state.is_on_screen = false;
}
