/* Answers what the stand-in runtime asks, and keeps what each kernel has done. */
#pragma once

#include "emulator/activity.h"
#include "emulator/fatbin.h"
#include "emulator/launches.h"

typedef struct {
    kernel_code *code; /* null if it can't run */
    const char *lack;
    function_usage resources;
    activity *done;
} known_kernel;

typedef struct {
    const session_request *request;
    session_result *result;
    pool *memory, *held; /* the second ends with the program */
    device gpu;
    launcher *launches;
    LIST(fatbin *) modules;
    LIST(known_kernel) kernels;
    names *activities;
} answerer;

answerer answerer_new(const session_request *request, pool *held, uint8_t *span,
                      session_result *result);

/* Replaces the message and its bytes with the answer. */
bool answer(answerer *self, pool *scratch, wire_message *message, buffer *bytes, fault *error);

/* Notes a call that did not run. */
void answerer_skip(answerer *self, const char *name, const char *why, uint64_t sizes);
