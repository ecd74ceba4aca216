#include "gpu/calibrate/calibrate.h"

#include "gpu/platform/cuda_hold.h"

#include <math.h>

#define BUFFER_BYTES (2048 * MIB)
enum {
    THREADS = 256,
    BLOCKS_EACH = 32,
    STEPS = 4000,
    FMAS_EACH_STEP = 64,
    ROUNDS = 10,
    VECTOR_BYTES = 16
};

#define FMA(n) "fma.rn.f32 s" #n ", s" #n ", a, b;\n"
#define EIGHT_FMAS FMA(0) FMA(1) FMA(2) FMA(3) FMA(4) FMA(5) FMA(6) FMA(7)
#define SUM(n) "add.f32 s0, s0, s" #n ";\n"
#define START(n) "add.f32 s" #n ", a, " #n ".0;\n"

/* Both kernels take an address and a count. The results are stored or tested, so that the driver's
 * compiler keeps the work. `copy` moves one vector a thread from the first half to the second. */
static const char kernels_ptx[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry myelin_compute(.param .u64 out, .param .u64 steps) {\n"
    ".reg .pred p; .reg .f32 a, b, s<8>; .reg .b32 t; .reg .b64 at, left;\n"
    "ld.param.u64 at, [out]; ld.param.u64 left, [steps]; mov.u32 t, %tid.x;\n"
    "cvt.rn.f32.u32 a, t; mul.f32 a, a, 0.001; mul.f32 b, a, a;\n" START(0) START(1) START(2) START(
        3) START(4) START(5) START(6) START(7) "again:\n" EIGHT_FMAS EIGHT_FMAS EIGHT_FMAS
        EIGHT_FMAS EIGHT_FMAS EIGHT_FMAS EIGHT_FMAS
            EIGHT_FMAS "sub.u64 left, left, 1; setp.ne.u64 p, left, 0; @p bra again;\n" SUM(1)
                SUM(2) SUM(3) SUM(4) SUM(5) SUM(6) SUM(
                    7) "setp.lt.f32 p, s0, 0.0; @p st.global.f32 [at], s0; ret;\n}\n"
                       ".visible .entry myelin_copy(.param .u64 start, .param .u64 half) {\n"
                       ".reg .b32 block, size, t, v<4>; .reg .b64 at, to, offset;\n"
                       "ld.param.u64 at, [start]; ld.param.u64 to, [half];\n"
                       "mov.u32 block, %ctaid.x; mov.u32 size, %ntid.x; mov.u32 t, %tid.x; "
                       "mad.lo.u32 t, block, size, t;\n"
                       "mul.wide.u32 offset, t, 16; add.u64 at, at, offset; add.u64 to, to, at;\n"
                       "ld.global.v4.b32 {v0, v1, v2, v3}, [at]; st.global.v4.b32 [to], {v0, v1, "
                       "v2, v3}; ret;\n}\n";

typedef struct {
    cuda_hold hold;
    struct CUmod_st *module;
    struct CUevent_st *start, *stop;
    fault *error;
} bench;

/* The best of several runs, in nanoseconds. Each takes milliseconds, so launch delay is nothing. */
static bool time_kernel(bench *self, const char *name, size_t blocks, unsigned long long count,
                        double *best_ns)
{
    const myelin_cuda *driver = self->hold.driver;
    struct CUfunc_st *kernel = NULL;
    void *arguments[] = {&self->hold.held, &count};
    unsigned result = driver->module_function(&kernel, self->module, name);
    *best_ns = INFINITY;
    for (int round = 0; round < ROUNDS && !result; round++) {
        float milliseconds = 0;
        if (!(result = driver->event_record(self->start, NULL)) &&
            !(result = driver->launch(kernel, (unsigned)blocks, 1, 1, THREADS, 1, 1, 0, NULL,
                                      arguments, NULL)) &&
            !(result = driver->event_record(self->stop, NULL)) && !(result = driver->synchronize()))
            result = driver->event_elapsed(&milliseconds, self->start, self->stop);
        *best_ns = fmin(*best_ns, milliseconds * 1e6);
    }
    return cuda_call(&self->hold, result, name, self->error) &&
           (*best_ns > 0 || FAIL(self->error, "%s took no time", name));
}

static bool measure(bench *self, profile *into)
{
    cuda_hold *hold = &self->hold;
    const myelin_cuda *driver = hold->driver;
    size_t bytes =
        hold->free_bytes / 2 < BUFFER_BYTES ? hold->free_bytes / 2 / MIB * MIB : BUFFER_BYTES;
    int multiprocessors = 0;
    double compute_ns = 0, copy_ns = 0;
    if (!cuda_call(
            hold,
            driver->attribute(&multiprocessors, MYELIN_CU_ATTRIBUTE_MULTIPROCESSORS, hold->device),
            "cuDeviceGetAttribute", self->error) ||
        !cuda_call(hold, driver->module_load(&self->module, kernels_ptx), "cuModuleLoadData",
                   self->error) ||
        !cuda_call(hold, driver->event_create(&self->start, 0), "cuEventCreate", self->error) ||
        !cuda_call(hold, driver->event_create(&self->stop, 0), "cuEventCreate", self->error) ||
        !cuda_hold_bytes(hold, bytes, self->error))
        return false;
    size_t blocks = (size_t)multiprocessors * BLOCKS_EACH;
    if (!time_kernel(self, "myelin_compute", blocks, STEPS, &compute_ns) ||
        !time_kernel(self, "myelin_copy", bytes / 2 / VECTOR_BYTES / THREADS, bytes / 2, &copy_ns))
        return false;
    into->gpu_tflops = 2.0 * FMAS_EACH_STEP * STEPS * THREADS * (double)blocks / compute_ns / 1e3;
    into->gpu_gbps = (double)bytes / copy_ns;
    into->gpu_intensity = into->gpu_tflops * 1e3 / into->gpu_gbps;
    return true;
}

bool calibrate_cuda(pool *memory, const gpu *device, profile *into, fault *error)
{
    bench self = {.error = error};
    if (!cuda_hold_open(memory, &self.hold, device, error))
        return false;
    /* The module and the events go with the context. */
    bool measured = measure(&self, into);
    cuda_hold_close(&self.hold);
    into->gpu_vendor = "NVIDIA";
    into->gpu_model = device->name;
    into->gpu_backend = "Cuda";
    into->gpu_capability = device->capability;
    into->gpu_gigabytes = device->memory_bytes / 0x1p30;
    return measured;
}
