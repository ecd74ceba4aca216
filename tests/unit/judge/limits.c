#include "support.h"

#include "judge/limits.h"

SUITE(limits);

/* As trueno writes one, and as Windows would save it. */
static const char foreign[] =
    "\xEF\xBB\xBFtimestamp = 2026-01-13T18:00:00Z\r\n[cpu] # note\r\nmodel = 'A # B'\r\ncores = "
    "4\r\nsimd = \"Avx2\"\r\n"
    "peak_gflops = 4_00.0\r\nmemory_bw_gbps = 40 # GB/s\r\nnovel = [1, "
    "2]\r\n\r\n[gpu]\r\npeak_tflops_fp32 = 10.0\r\n"
    "memory_bw_gbps = 500.0\r\n[roofline]\r\ncpu_arithmetic_intensity = 10.0\r\n";

/* Of a case that takes 10 us. */
static limit limit_for(const char *rule, const char *said, const char *toml)
{
    const profile *hardware = profile_load(mem, put_file("h.toml", toml), &err);
    const contract *terms = contract_of(pool_format(mem, "version: 1\ncases: {a: {%s}}", rule));
    assert_ok(hardware && terms);
    case_settings settings = case_settings_for(terms, "a");
    const char *text =
        pool_format(mem, "{'schema_version': 1, 'cases': [{'name': 'a', 'samples_us': [10]%s%s]}",
                    said[1] == '}' ? "" : ", ", said + 1);
    return limit_of(manifest_from_json(mem, json(text), "m.json", &err)->cases.at, &settings,
                    hardware);
}

Test(limits, ceilings_scale_with_the_hardware_and_with_bytes)
{
    cr_assert_eq(limit_for("ceiling: 40us, scale: hardware", "{}", foreign).ceiling_us, 10);
    limit row = limit_for("ceiling: bytes", "{'bytes': 200000}", foreign);
    cr_assert(row.ceiling_us == 8 && !row.passed);
    row = limit_for("ceiling: bytes", "{}", foreign);
    cr_assert(!row.passed && row.reason);
    cr_assert_not(limit_for("min_roofline: 1%", "{}", foreign).passed);
}

Test(limits, the_bottleneck_picks_the_roof)
{
    static const struct {
        const char *said, *bottleneck;
        double fraction;
    } cases[] = {
        {"{'bytes': 1e5, 'flops': 9e5}", "memory", 0.25},
        {"{'bytes': 1e5, 'flops': 1e6}", "compute", 0.25},
        {"{'flops': 5e5, 'threaded': false}", "compute", 0.5},
        {"{'bytes': 1e6, 'flops': 1e9, 'timer': 'cuda_events'}", "memory", 0.2},
        {"{'bytes': 1.2e6}", "memory", 3},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        limit row = limit_for("min_roofline: 25%", cases[i].said, foreign);
        cr_assert(text_is(row.bottleneck, cases[i].bottleneck) &&
                      row.roofline_fraction == cases[i].fraction,
                  "row %zu", i);
        cr_assert(row.passed == (cases[i].fraction >= 0.25) &&
                      row.from_cache == (cases[i].fraction > 1),
                  "row %zu", i);
    }
    const char *own = text_replace(mem, foreign, "cores = 4",
                                   "single_thread_gflops = 50\nsingle_thread_bw_gbps = 20");
    cr_assert_eq(limit_for("", "{'bytes': 1e5, 'threaded': false}", own).roofline_fraction, 0.5);
}

Test(limits, a_profile_survives_writing_and_its_mistakes_are_named)
{
    const profile *read = profile_load(mem, put_file("h.toml", foreign), &err);
    const char *text = profile_to_toml(mem, read);
    cr_assert_str_eq(read->model, "A # B");
    cr_assert_str_eq(profile_to_toml(mem, profile_load(mem, put_file("h.toml", text), &err)), text);
    static const char *const cases[][3] = {
        {"= 40", "= 40,5", "h.toml:7:1: 'memory_bw_gbps' needs a number"},
        {"\"Avx2\"", "\"Avx3\"", "'simd' needs"},
        {"\"Avx2\"", "\"Avx2", "needs one value"},
        {"novel", "cores", "repeated"},
        {"peak_gflops", "peak", "has no 'peak_gflops'"}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(
            profile_load(mem,
                         put_file("h.toml", text_replace(mem, foreign, cases[i][0], cases[i][1])),
                         &err),
            cases[i][2]);
}
