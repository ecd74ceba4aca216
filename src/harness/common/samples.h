/* The memory that the runner shares with the processes that it samples. They map the file that
 * MYELIN_SAMPLES names, so what they wrote is there however they end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MYELIN_SAMPLES_VARIABLE "MYELIN_SAMPLES"
/* A myelin_loop_mark that the library in linux/sampler exports. */
#define MYELIN_LOOP_MARK_SYMBOL "myelin_mark_loop_"

/* Says that the calling thread has entered its timed loop, or has left or paused it. */
typedef void myelin_loop_mark(bool is_inside);

/* How the sampler knows where the timed loop is. */
typedef enum {
    MYELIN_LOOP_IS_MARKED,
    MYELIN_LOOP_READS_CPU_CLOCK, /* just inside each of its ends */
    MYELIN_LOOP_IS_WHOLE_RUN,
} myelin_loop_kind;

enum {
    MYELIN_MOST_FRAMES = 96,
    MYELIN_MOST_MODULES = 255,
    MYELIN_MODULE_PATH = 4096,
    MYELIN_SAMPLE_WORDS = 1 << 22,
    /* A frame is its module's number from 1, shifted by this, plus its address in that file. */
    MYELIN_MODULE_SHIFT = 56,
    /* A sample is a word with its nanoseconds shifted by this plus its number of frames, and then
     * those frames, innermost first. */
    MYELIN_WEIGHT_SHIFT = 8,
};

typedef struct {
    myelin_loop_kind loop;
    _Atomic bool is_open;           /* set by the runner; nothing is kept without it */
    _Atomic int processes, in_loop; /* that have loaded the sampler; threads that are inside */
    _Atomic uint64_t loop_ns;       /* that the loop's own threads have run or waited */
    _Atomic uint64_t others_ran_ns; /* when another thread was last seen running */
    _Atomic uint64_t used, module_count;
    char modules[MYELIN_MOST_MODULES][MYELIN_MODULE_PATH];
    uint64_t words[MYELIN_SAMPLE_WORDS];
} myelin_samples;
