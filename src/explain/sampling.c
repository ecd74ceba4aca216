#include "explain/sampling.h"

#include "harness/common/clock.h"
#include "harness/common/number.h"
#include "measure/accidents.h"
#include "measure/pair.h"
#include "os/preload.h"
#include "os/thread.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each process has a bias of its own, so many short ones serve best, unless they are slow to start.
 */
#define SHORTEST_TURN_US 35e3
#define LONGEST_TURN_SHARE 0.1
/* A process that has started may end this long after the time is up. */
#define GRACE_US 0.4e6

enum { MOST_FAILURES = 2 };

bool sampler_open(pool *memory, bench_program *const sides[SIDES], sampler *self, fault *why)
{
    *self = (sampler){.memory = memory, .coin = {(unsigned short)myelin_now_ns()}};
    const char *asan = getenv("ASAN_OPTIONS");
    for (int side = OLD; side < SIDES; side++) {
        bench_program *copy = &self->sides[side];
        *copy = *sides[side];
        copy->memory = memory;
        if (!preload_add(memory, PRELOAD_SAMPLER, &copy->plan, why) ||
            !(self->shared[side] = preload_share(memory, sizeof(myelin_samples),
                                                 MYELIN_SAMPLES_VARIABLE, &copy->plan, why)))
            return false;
        PUSH(memory, copy->plan.environment,
             pool_format(memory, "ASAN_OPTIONS=%s:verify_asan_link_order=0", asan ? asan : ""));
    }
    return true;
}

/* The program could have written anything here, and one that was killed leaves a gap. */
static void collect(pool *memory, myelin_samples *shared, sampled_pair *pair, int side)
{
    size_t used = shared->used < MYELIN_SAMPLE_WORDS ? shared->used : MYELIN_SAMPLE_WORDS;
    uint64_t *words = pool_alloc(memory, used + 1, sizeof *words);
    memcpy(words, shared->words, used * sizeof *words);
    memset(shared->words, 0, used * sizeof *words);
    for (size_t at = 0; at < used && shared->loop_ns; at++) {
        size_t depth = words[at] % (1 << MYELIN_WEIGHT_SHIFT);
        if (!depth || depth > MYELIN_MOST_FRAMES || depth >= used - at)
            continue;
        double share = (double)(words[at] >> MYELIN_WEIGHT_SHIFT) / (double)shared->loop_ns;
        PUSH(memory, pair->side[side], (stack_sample){share, &words[at + 1], depth});
        at += depth;
    }
}

static bool take_turn(sampler *self, int side, const program_case *which, sampled_run how,
                      sampled_pair *pair, fault *why)
{
    myelin_samples *shared = how.shared = self->shared[side];
    shared->is_open = false;
    shared->used = shared->loop_ns = 0;
    shared->processes = shared->in_loop = 0;
    how.memory = self->memory;
    if (which->run.pin.whole == PIN_ALWAYS)
        myelin_pin(CPU_CURRENT);
    bool ran = self->sides[side].driver->run_sampled(&self->sides[side], which, &how, why);
    myelin_unpin();
    collect(self->memory, shared, pair, side);
    if (!ran && myelin_now_us() >= how.deadline_us)
        fault_set(why, (place){0}, "its set-up and one iteration take too long");
    else if (ran && !shared->processes)
        fault_set(why, (place){0}, "it takes no preloaded library; is it linked statically?");
    else if (ran && !pair->side[side].count)
        fault_set(why, (place){0}, "it gave no samples; does it block or handle SIGURG?");
    else if (ran)
        return true;
    return FAIL(why, "the %s: %s", side == OLD ? "base" : "current program", why->text);
}

bool sampler_take(sampler *self, const program_case *const which[SIDES], double iteration_us,
                  double time_us, sampled_pairs *taken, fault *why)
{
    if (SIDES * iteration_us > time_us)
        return FAIL(why, "an iteration of each side would take more than the %s that a case gets",
                    myelin_time_label(time_us).text);
    bench_program *const sides[] = {&self->sides[OLD], &self->sides[NEW]};
    const child_plan plans[] = {sides[OLD]->plan, sides[NEW]->plan};
    double end_us = myelin_now_us() + time_us, pair_us = 0;
    sampled_run how = {.time_us = SHORTEST_TURN_US,
                       .iteration_us = iteration_us,
                       .deadline_us = end_us + GRACE_US};
    size_t failures = 0;
    do {
        double began_us = myelin_now_us();
        accidents_vary(sides, plans, true, self->coin);
        sampled_pair pair = {0};
        int first = pair_toss(self->coin);
        if (take_turn(self, first, which[first], how, &pair, why) &&
            take_turn(self, !first, which[!first], how, &pair, why))
            PUSH(self->memory, *taken, pair);
        else
            failures++;
        double idle_us = (myelin_now_us() - began_us) / SIDES - how.time_us;
        how.time_us = fmax(SHORTEST_TURN_US, fmin(2 * idle_us, LONGEST_TURN_SHARE * time_us));
        pair_us = SIDES * (idle_us + how.time_us);
    } while (failures < MOST_FAILURES && myelin_now_us() + pair_us < end_us);
    for (int side = OLD; side < SIDES; side++)
        sides[side]->plan = plans[side];
    return taken->count > 0;
}

strings sampler_modules(const sampler *self, int side)
{
    const myelin_samples *shared = self->shared[side];
    strings paths = {0};
    for (size_t i = 0; i < shared->module_count && i < MYELIN_MOST_MODULES; i++)
        PUSH(self->memory, paths,
             pool_slice(self->memory, shared->modules[i],
                        strnlen(shared->modules[i], MYELIN_MODULE_PATH)));
    return paths;
}
