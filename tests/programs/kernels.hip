// Needs no ROCm. Each kernel is sound as it stands, and has one fault under -DFAULTS.
#ifdef FAULTS
#define EITHER(sound, faulty) faulty
#else
#define EITHER(sound, faulty) sound
#endif

#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void
#define DEVICE __attribute__((device))
#define LANE __builtin_amdgcn_workitem_id_x()

struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

static DEVICE __attribute__((noinline)) float tenth(float x) { return x * EITHER(0.1F, 0.1); }

KERNEL scale(float *x) { x[LANE] = tenth(x[LANE]); }

KERNEL histogram(float *x, int n)
{
    float bins[300] = {};
    for (int i = 0; i < n; i++)
        bins[EITHER(3, (int)x[i])] += x[i];
    x[LANE] = bins[3];
}

KERNEL staged(float *x, int n)
{
    __attribute__((shared)) float row[EITHER(256, 15000)];
    row[LANE] = x[LANE];
    __builtin_amdgcn_s_barrier();
    x[LANE] = row[n];
}

typedef float four __attribute__((ext_vector_type(4)));

KERNEL product(const float *x, four *y, int n)
{
    four sums = {};
    for (int i = 0; i < n; i++)
#if defined(__gfx90a__) && !defined(FAULTS)
        sums = __builtin_amdgcn_mfma_f32_4x4x1f32(x[i], x[LANE], sums, 0, 0, 0);
#else
        sums += x[i] * x[LANE];
#endif
    y[LANE] = sums;
}

#define KEEPS(N)                                                                                   \
    KERNEL keeps_##N(float *x, int n)                                                              \
    {                                                                                              \
        float a[N];                                                                                \
        _Pragma("unroll") for (int i = 0; i < N; i++) a[i] = x[i * 64 + LANE];                     \
        _Pragma("unroll 1") for (int k = 0; k < n; k++)                                            \
            _Pragma("unroll") for (int i = 0; i < N; i++) a[i] = a[i] * a[(i + 1) % N] + 1;        \
        _Pragma("unroll") for (int i = 0; i < N; i++) x[i * 64 + LANE] = a[i];                     \
    }
KEEPS(20)
KEEPS(45)
KEEPS(100)
