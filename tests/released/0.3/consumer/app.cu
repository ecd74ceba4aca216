#include <cstdlib>

__global__ void fill(float *x)
{
    x[threadIdx.x] = 1;
}

int main(int, char **argv)
{
    float *x;
    cudaMalloc(&x, 4096);
    fill<<<1, atoi(argv[1])>>>(x);
}
