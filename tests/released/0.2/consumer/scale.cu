__global__ void scale(float *x)
{
    *x = *x * 0.1f + 1;
}
