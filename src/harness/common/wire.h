/* The protocol between the runner and a benchmark process, over one socket whose descriptor is in
 * MYELIN_CHANNEL. A message is a line of tab-separated words. Either side ignores words after the
 * ones it knows, and the runner ignores facts it doesn't know, so additions need no new version.
 *
 *   runner                  harness
 *                           hello VERSION PID PROGRAM REVISION
 *                           case NAME FILE LINE            one per case
 *                           ready
 *   set NAME TEXT                                          overrides, for the next entry only
 *   count KIND DETAIL                                      likewise
 *   enter NAME SEED CACHE OFFSETS
 *                           device WORD...                 only from myelin_use_cuda()
 *   go                                                     the device is locked
 *                           context                        and ready, so the case's own time begins
 *                           loop                           the body has reached myelin_next()
 *   batch ITERATIONS        time TIMED_NS WALL_NS LOST_NS  any number of times
 *   threads                 threads 0|1                    has anything else run beside the loop?
 *   peak                    peak BYTES                     resident so far, or 0 if unknown
 *   pin CPU                 pinned CPU                     -1 asks for the current CPU, or refuses
 *   leave                   FACT...                        myelin_next() returns false
 *                           end ok|skipped|failed REASON
 *
 * Unless OFFSETS is 0, its two low bytes say where in a page the body's heap and stack begin, in
 * steps of 16 bytes. LOST_NS is the part of a batch in which the thread was ready to run and had no
 * CPU.
 *
 * After `count`, `time` has a count in place of nanoseconds: of
 * the `calls` that allocate or of their `bytes`, of the `events` on the descriptor DETAIL, or of
 * the instructions that `callgrind` writes to the folder DETAIL. With `samples` it keeps its
 * nanoseconds, and the harness tells the preloaded sampler where its loop is. A harness that can't
 * count exits, and the last line that it prints says why.
 *
 * `device` has UUID, NAME, MAJOR, MINOR, BYTES, the DRIVER's and RUNTIME's versions, and KHZ.
 * The facts and `end` come whenever the body returns, which may be in place of `loop` or `time`.
 * Facts: `dim NAME INTEGER`, `param NAME TEXT`, `real NAME BITS`, `mistyped NAME WANTED`, `seed`,
 * `no_gpu`, `unblocked`, `variant TEXT`, `counter NAME BITS`, and `flops`,
 * `bytes` or `items` with BITS, a double's bit pattern in decimal. `pin` may also come before
 * `enter`; it lasts until `end`. The harness returns from myelin_main() when the runner closes the
 * socket.
 *
 * The harness of release 0.2 reports work on an untimed GPU stream by the fact `untimed_work WHY`
 * before `end ok`. That of 0.1 sends no REVISION, and knows no OFFSETS, `count` or `peak`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MYELIN_WIRE_VARIABLE "MYELIN_CHANNEL"
/* 1 when the runner has the cases already, so that the harness need not list them again. */
#define MYELIN_WIRE_LISTED "MYELIN_CHANNEL_LISTED"
/* For the preloaded library, where there is no harness: the words of `count`, and the numbers that
 * steer its clock; see preload/clock.c. */
#define MYELIN_CLOCK_KIND "MYELIN_CLOCK_KIND"
#define MYELIN_CLOCK_DETAIL "MYELIN_CLOCK_DETAIL"
#define MYELIN_CLOCK_LEAP "MYELIN_CLOCK_LEAP"

enum {
    MYELIN_CLOCK_LEAP_SECONDS = 10000,
    MYELIN_WIRE_VERSION = 1,
    MYELIN_WIRE_REVISION = 2,
    MYELIN_MOST_COUNTERS = 100, /* of one case */
    MYELIN_WIRE_WORDS = 9,
    MYELIN_WIRE_TEXT = 4096, /* bytes in a word; the rest is dropped */
    MYELIN_WIRE_LINE = 32768,
};

/* Words that were not sent are empty. They are valid until the reader is filled again. */
typedef struct {
    const char *word[MYELIN_WIRE_WORDS];
} myelin_message;

typedef struct {
    size_t start, end;
    char bytes[MYELIN_WIRE_LINE];
} myelin_wire_reader;

/* `types` has a letter for each argument: s for text, i for int64_t, u for uint64_t, d for
 * double. */
bool myelin_wire_send(int socket, const char *verb, const char *types, ...);

/* False when no whole line is buffered. */
bool myelin_wire_take(myelin_wire_reader *reader, myelin_message *message);

/* Makes room at `bytes + end` and returns its size: 0 when a line is too long. */
size_t myelin_wire_room(myelin_wire_reader *reader);

bool myelin_wire_is(const myelin_message *message, const char *verb);
bool myelin_wire_real(const char *word, double *value);
