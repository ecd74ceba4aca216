/* A library for the tests of explanations. Each macro makes its work slower in one way. */
#include "culprits.h"

#include "chain.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define APART __attribute__((noinline))

#ifndef STEPS
#define STEPS 4000
#endif
#ifndef CALLS
#define CALLS 2
#endif
#ifndef HIDDEN_STEPS
#define HIDDEN_STEPS 4000
#endif
#ifndef TABLE_SIZE
#define TABLE_SIZE 4000
#endif
#ifndef NAP_US
#define NAP_US 100
#endif
#ifndef PLACED
#define PLACED APART
#endif

int table_size = TABLE_SIZE;

APART uint64_t parse(uint64_t value)
{
    return chain(value, STEPS);
}

static APART uint64_t lookup(uint64_t value)
{
    return chain(value, 2001);
}

APART uint64_t resolve(uint64_t value)
{
    for (volatile int call = 0; call < CALLS; call++)
        value = lookup(value);
    return value + 1;
}

static PLACED uint64_t hidden(uint64_t value)
{
    int64_t i = 0;
    for (; i < HIDDEN_STEPS; i++)
        value = (value ^ (value >> 31)) * UINT64_C(0x94d049bb133111eb);
    spend(STEP_NS * i);
    return value;
}

APART uint64_t emit(uint64_t value)
{
    return hidden(value) + 2;
}

APART uint64_t scan(uint64_t value)
{
    return chain(value, table_size);
}

APART uint64_t obey(uint64_t value, int64_t steps)
{
    return chain(value, steps) + 3;
}

uint64_t work(uint64_t value, int64_t steps)
{
    return obey(scan(emit(resolve(parse(value)))), steps) + 4;
}

APART uint64_t nap(uint64_t value)
{
    if (usleep(NAP_US) != 0)
        abort();
    doze(NAP_US * 1000L);
    return value + 5;
}

static void *work_apart(void *value)
{
    for (int i = 0; i < 20; i++)
        *(uint64_t *)value = work(*(uint64_t *)value, 4000);
    return NULL;
}

uint64_t delegate(uint64_t value)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work_apart, &value) || pthread_join(thread, NULL))
        abort();
    return value;
}
