#!/usr/bin/env bash
# Builds and benchmarks that are hard to trace, and systems that make it hard.
# shellcheck disable=SC2016
source "$(dirname "$0")/consumer.bash"

comparison=build/myelin-results/speed.comparison.json

# Commits src/, and builds a change that leaves the speed alone.
changed() {
  commit src
  echo >>src/work.c
  configure
  build
}

test_a_kernel_that_does_not_describe_calls_gives_a_doubt_and_no_damage() {
  # Runs a command as on Linux before 5.3.
  cc -o old_kernel -x c - <<'END'
#include <errno.h>
#include <linux/filter.h>
#include <linux/ptrace.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char **words)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_ptrace, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ, PTRACE_GET_SYSCALL_INFO, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EIO),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, steps}) || execvp(words[1], words + 1);
}
END
  uses 'add_library(work work.c)' 'configure_file(version.in ${CMAKE_SOURCE_DIR}/version.h)'
  echo version.h >src/.gitignore
  echo '/* old */' >src/version.in
  commit src
  echo '/* new */' >src/version.in
  configure
  build
  MYELIN_AGAINST=main MYELIN_STRICT=1 expect 8 ./old_kernel ctest --test-dir build -L bench --output-on-failure
  says "untraced" "could not be traced"
  holds $comparison '.cases[0].pairs > 0'
  same "$(cat src/version.h)" '/* new */'
}

test_a_daemon_that_the_build_leaves_ends_with_it() {
  uses 'add_library(work work.c)' 'if(CMAKE_SOURCE_DIR MATCHES myelin-base)' \
    'add_custom_command(TARGET work POST_BUILD COMMAND sh ${CMAKE_SOURCE_DIR}/serve.sh)' 'endif()'
  cat >src/serve.sh <<'END'
setsid sleep 1000 </dev/null >/dev/null 2>&1 &
echo $! >>"$DAEMONS"
until grep -qx sleep /proc/$!/comm; do :; done
END
  export DAEMONS=$PWD/daemons
  changed
  MYELIN_STRICT=1 against main 0
  [[ -s daemons ]]
  eventually all_dead daemons
}

# reads_script CALL: the benchmark opens a script of today's tree, whose path is SCRIPT, by this call.
reads_script() {
  uses 'add_library(work work.c)' "target_compile_definitions(work PRIVATE \"SCRIPT=\\\"$PWD/src/steps.sh\\\"\")"
  cat >src/work.c <<END
#include "chain.h"
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>
uint64_t work(uint64_t value)
{
    static int calls;
    if (!calls++)
        $1;
    return chain(value, 10000);
}
END
  echo old >src/steps.sh
  commit src
  echo new >src/steps.sh
  configure
  build
}

test_a_base_that_reads_todays_script_through_openat2_is_refused() {
  reads_script 'syscall(SYS_openat2, AT_FDCWD, SCRIPT, &(struct open_how){0}, sizeof(struct open_how))'
  against main 8
  says "the base is not the old code" steps.sh
}

test_a_benchmark_whose_ring_is_out_of_sight_is_measured_with_a_doubt() {
  reads_script 'syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){.flags = IORING_SETUP_SQPOLL})'
  MYELIN_STRICT=1 against main 8
  says "untraced" "could not be traced"
  holds $comparison '.cases[0].pairs > 0'
}

run_tests "$@"
