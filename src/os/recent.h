/* What Linux has, and the headers of an older C library lack. A kernel that lacks it refuses the
 * call. */
#pragma once

#include <stdint.h>
#include <sys/syscall.h>

/* Calls from Linux 5.1 on have one number on every architecture. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif

/* PTRACE_GET_SYSCALL_INFO, and what it tells at a seccomp stop. */
enum { ASK_FOR_CALL = 0x420e };

typedef struct {
    uint32_t stop, arch;
    uint64_t instruction, stack, number, arguments[6];
} stopped_call;
