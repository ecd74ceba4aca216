/* What the two files of the stand-in libcuda share. */
#pragma once

#include "fake.h"

enum { INVALID_CONTEXT = 201, CONTEXT_IS_DESTROYED = 709 };

/* The board in use. */
extern int current;

/* 0 if this thread has a live context, else the driver's error. */
unsigned context_error(void);

/* From here on, NVML sees this process's load. */
void become_busy(void);

/* A reset frees every stream, event and pinned page. */
void forget_resources(void);
