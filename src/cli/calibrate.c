#include "cli/commands.h"

#include "cli/environment.h"
#include "gpu/calibrate/calibrate.h"
#include "os/host.h"
#include "report/escape.h"

#include <stdio.h>
#include <unistd.h>

static void print_summary(pool *memory, const profile *measured, const char *no_gpu,
                          const char *path)
{
    printf("CPU, 1 thread    %9.1f GFLOP/s %8.1f GB/s  (%s)\n", measured->single_gflops,
           measured->single_gbps, measured->simd);
    printf("CPU, all %-7g %9.1f GFLOP/s %8.1f GB/s\n", measured->threads, measured->gflops,
           measured->gbps);
    if (no_gpu)
        printf("no GPU: %s\n", escape_lines(memory, no_gpu, escape_plain, "\n  | "));
    else
        printf("GPU              %9.1f GFLOP/s %8.1f GB/s  (%s)\n", measured->gpu_tflops * 1e3,
               measured->gpu_gbps, escape_plain(memory, measured->gpu_model));
    printf("wrote %s\n", escape_plain(memory, path));
}

int command_calibrate(pool *memory, const options *given, fault *error)
{
    const char *path = given->output ? given->output : profile_default_path(memory);
    bool required = false;
    if (!environment_requires_gpu(memory, &required, error))
        return EXIT_TROUBLE;
    if (!path)
        return TROUBLE(error, "there is no home folder; give --output FILE");
    gpus found = {0};
    const char *no_gpu = cuda_list(memory, &found, error) ? NULL : pool_copy(memory, error->text);
    if (no_gpu && required) {
        printf("there is no usable GPU: %s, and MYELIN_REQUIRE_GPU is set\n",
               escape_lines(memory, no_gpu, escape_plain, "\n  | "));
        return EXIT_FAILED;
    }
    char hostname[256] = "unknown";
    gethostname(hostname, sizeof hostname - 1);
    profile measured = profile_blank();
    measured.timestamp = host_timestamp(memory);
    measured.hostname = hostname;
    if (!calibrate_cpu(memory, &measured, error) ||
        (!no_gpu && !calibrate_cuda(memory, found.at, &measured, error)) ||
        !file_write(path, profile_to_toml(memory, &measured), error))
        return EXIT_TROUBLE;
    if (given->json)
        fputs(json_print(memory, profile_to_json(memory, &measured)), stdout);
    else
        print_summary(memory, &measured, no_gpu, path);
    return EXIT_PASSED;
}
