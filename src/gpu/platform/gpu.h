/* A GPU as one API lists it. */
#pragma once

#include "util/fault.h"

typedef struct {
    const char *kind; /* "cuda", "vulkan" or "metal" */
    int index;        /* within that API */
    const char *name;
    const char *uuid, *driver, *capability; /* null when unknown; the UUID has no prefix */
    double memory_bytes;                    /* NaN when unknown */
    bool unified_memory;
    bool software; /* it runs on the CPU, as llvmpipe does */
} gpu;

typedef LIST(gpu) gpus;

/* Each appends the devices that it finds, and says why if there are none. */
bool cuda_list(pool *memory, gpus *found, fault *why);
bool vulkan_list(pool *memory, gpus *found, fault *why);

/* True where the driver's library is, whether or not it finds a device. */
bool cuda_is_installed(void);

/* The paths are arguments so that a test can stand in for the two libraries. */
#define METAL_FRAMEWORK "/System/Library/Frameworks/Metal.framework/Metal"
#define OBJC_RUNTIME "/usr/lib/libobjc.A.dylib"
bool metal_list(pool *memory, const char *framework, const char *runtime, gpus *found, fault *why);

/* Waits until no other myelin on this host is using the device, and keeps it until `memory` is
 * freed. The kernel drops the lock with its holder, so it can't go stale. */
bool gpu_lock(pool *memory, const char *uuid, fault *error);

/* Without a leading GPU- or MIG-. */
NEVER_NULL const char *gpu_bare_uuid(const char *text);

/* By index or UUID; null `choice` means the first. */
const gpu *gpu_choose(gpus list, const char *choice);

/* Every API's devices, each once, with a note for each API that has none. `kind` narrows it to
 * one API unless it is null. */
gpus gpu_survey(pool *memory, const char *kind, strings *notes);
