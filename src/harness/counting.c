#include "harness/counting.h"

#include "harness/callgrind.h"
#include "harness/common/clock.h"
#include "harness/common/number.h"
#include "harness/common/samples.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define NO_PRELOAD "it takes no preloaded library; is it linked statically?"

/* C++'s operators, in a program that has them. */
extern void *operator_new(size_t) __asm__("_Znwm") __attribute__((weak));
extern void operator_delete(void *) __asm__("_ZdlPv") __attribute__((weak));

static myelin_heap_use *heap;
static myelin_loop_mark *mark_loop;
static int events;
static char dumps[PATH_MAX];

void myelin_count_give_up(const char *why)
{
    fprintf(stderr, "myelin: %s\n", why);
    _exit(2);
}

/* The first look is at the start of the loop. */
static void expect_no_children(void)
{
    static long faults = -1;
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    if (faults >= 0 && children.ru_minflt != faults)
        myelin_count_give_up("its loop starts other processes, which would not be counted");
    faults = children.ru_minflt;
}

static uint64_t count_calls(void)
{
    expect_no_children();
    return heap->calls;
}

static uint64_t count_bytes(void)
{
    expect_no_children();
    return heap->bytes;
}

static uint64_t count_events(void)
{
    struct {
        uint64_t count, enabled_ns, running_ns;
    } got;
    if (read(events, &got, sizeof got) != sizeof got || got.running_ns != got.enabled_ns)
        myelin_count_give_up(
            "the hardware counter did not run all the time; set `source: valgrind`");
    return got.count;
}

static uint64_t count_in_callgrind(void)
{
    static uint64_t total;
    uint64_t more = 0;
    if (!myelin_callgrind_dump(dumps, &more))
        myelin_count_give_up("Callgrind wrote no count");
    total += more;
    expect_no_children();
    myelin_callgrind_forget();
    return total;
}

/* Readings come in turn at the end and at the start of a timed stretch, and the first is an end. */
static uint64_t tell_sampler(void)
{
    static bool is_inside = true;
    mark_loop(is_inside = !is_inside);
    return myelin_now_ns();
}

/* Twice, as a pool may go to malloc for its first block. */
static bool is_counted(void *(*volatile take)(size_t), void (*volatile give_back)(void *))
{
    for (int turn = 0; turn < 2; turn++) {
        uint64_t before = heap->calls;
        void *block = take(1);
        bool was_seen = heap->calls != before;
        if (give_back)
            give_back(block);
        if (!was_seen)
            return false;
    }
    return true;
}

static bool can_count_heap(myelin_reason *why)
{
    heap = dlsym(RTLD_DEFAULT, MYELIN_HEAP_SYMBOL);
    const char *cause = !heap                       ? NO_PRELOAD
                        : !is_counted(malloc, free) ? "it has a malloc of its own, or a sanitizer's"
                        : heap->other_allocator     ? "it uses another allocator, "
                        : operator_new && !is_counted(operator_new, operator_delete)
                            ? "it has an operator new of its own"
                            : NULL;
    if (cause)
        snprintf(why->text, sizeof why->text, "%s%s", cause,
                 heap && heap->other_allocator ? heap->other_allocator : "");
    return !cause;
}

myelin_count *myelin_count_begin(const char *kind, const char *detail, myelin_reason *why)
{
    uint64_t descriptor = 0;
    if (strcmp(kind, "calls") == 0)
        return can_count_heap(why) ? count_calls : NULL;
    if (strcmp(kind, "bytes") == 0)
        return can_count_heap(why) ? count_bytes : NULL;
    if (strcmp(kind, "events") == 0 && myelin_parse_uint(detail, &descriptor)) {
        events = (int)descriptor;
        return count_events;
    }
    if (strcmp(kind, "callgrind") == 0) {
        snprintf(dumps, sizeof dumps, "%s", detail);
        return count_in_callgrind;
    }
    if (strcmp(kind, "samples") == 0) {
        mark_loop = (myelin_loop_mark *)dlsym(RTLD_DEFAULT, MYELIN_LOOP_MARK_SYMBOL);
        snprintf(why->text, sizeof why->text, "%s", NO_PRELOAD);
        return mark_loop ? tell_sampler : NULL;
    }
    snprintf(why->text, sizeof why->text, "its harness can't count %s; build it again", kind);
    return NULL;
}
