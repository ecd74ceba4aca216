/* The vendors' command-line tools. */
#pragma once

#include "os/child.h"

#define TOOL_TIMEOUT_US 3600e6

/* MYELIN_<NAME>, else the first beside MYELIN_PTXAS, on PATH, or in CUDA_HOME or CUDA_PATH; null
 * when there is none. */
const char *toolkit_find(pool *memory, const char *name);

/* The same for one of LLVM's: MYELIN_LLVM_OBJDUMP, else the one in ROCM_PATH or /opt/rocm, or the
 * newest on PATH. */
const char *toolkit_find_llvm(pool *memory, const char *name);

/* Lets a program that links NVML start with no driver, by the toolkit's stub if there is one. The
 * new `folder` gets a link to that. */
bool toolkit_offer_nvml(pool *memory, const char *folder, child_plan *plan, fault *error);

/* `line` has no newline, and lasts only for the call. */
typedef void line_reader(void *context, const char *line);

/* Runs a tool whose output may be too large to keep. If it fails, the error has its own words. */
bool toolkit_read(strings command, line_reader *take, void *context, fault *error);

/* The same for one that has been started, so that several can work at once. */
bool toolkit_finish(child *process, const char *tool, line_reader *take, void *context,
                    fault *error);

/* Links relocatable cubins as a program would, and returns what `nvlink -v` printed, or null. */
const char *toolkit_link(pool *memory, const char *arch, strings cubins, const char *output,
                         fault *error);
