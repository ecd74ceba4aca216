#include "judge/limits.h"

#include <math.h>

typedef struct {
    double gflops, gbps, intensity;
} roof;

/* A profile from another tool has no figures for one thread. A core has its share of the
 * arithmetic, and at best all of the bandwidth. */
static roof roof_over(const case_result *current, const profile *hardware)
{
    if (current->how.uses_cuda_events)
        return (roof){hardware->gpu_tflops * 1e3, hardware->gpu_gbps, hardware->gpu_intensity};
    if (current->how.threaded != ANSWER_NO)
        return (roof){hardware->gflops, hardware->gbps, hardware->intensity};
    if (isnan(hardware->single_gflops + hardware->single_gbps))
        return (roof){hardware->gflops / fmax(hardware->cores, 1), hardware->gbps,
                      hardware->intensity};
    return (roof){hardware->single_gflops, hardware->single_gbps,
                  hardware->single_gflops / hardware->single_gbps};
}

static void place_under_roof(limit *row, const case_result *current, const profile *hardware)
{
    double flops = fmax(current->work.flops, 0), bytes = fmax(current->work.bytes, 0);
    if (flops + bytes == 0)
        return;
    roof above = roof_over(current, hardware);
    bool computes = flops / bytes >= above.intensity;
    double nanoseconds = row->median_us * 1e3;
    row->roof_gflops = above.gflops;
    row->roof_gbps = above.gbps;
    row->bottleneck = computes ? "compute" : "memory";
    row->roofline_fraction =
        computes ? flops / nanoseconds / above.gflops : bytes / nanoseconds / above.gbps;
    row->from_cache = !computes && row->roofline_fraction > 1;
}

limit limit_of(const case_result *current, const case_settings *settings, const profile *hardware)
{
    limit row = {.name = current->name,
                 .median_us = case_times(current)->summary.median,
                 .ceiling_us = NAN,
                 .roofline_fraction = NAN,
                 .roof_gflops = NAN,
                 .roof_gbps = NAN,
                 .min_roofline = settings->min_roofline.given ? settings->min_roofline.number : NAN,
                 .binding = settings->ceiling.given || settings->min_roofline.given};
    if (settings->ceiling.given && !settings->ceiling.on)
        row.ceiling_us = settings->ceiling.number;
    if (hardware) {
        place_under_roof(&row, current, hardware);
        if (settings->ceiling.on)
            row.ceiling_us = current->work.bytes / (hardware->budget_gbps * 1e3);
        if (settings->scale.whole == SCALE_HARDWARE)
            row.ceiling_us /= profile_scale(hardware);
    }
    if (isnan(row.median_us))
        row.reason = "it was not measured";
    else if (settings->ceiling.given && isnan(row.ceiling_us))
        row.reason = "'ceiling: bytes' needs the body to call myelin_set_bytes()";
    else if (settings->min_roofline.given && isnan(row.roofline_fraction))
        row.reason =
            row.bottleneck
                ? "the hardware profile has no figures for this device; run `myelin calibrate`"
                : "'min_roofline' needs the body to call myelin_set_flops() or myelin_set_bytes()";
    row.passed = !row.reason && !(row.median_us > row.ceiling_us) &&
                 !(row.roofline_fraction < row.min_roofline);
    return row;
}
