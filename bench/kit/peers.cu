// Prints the best bandwidth of a plain copy in GB/s, and the best speed of cuBLAS's DGEMM in GFLOP/s.
// Its arguments are the elements to copy and the order of the matrices.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <cuda_runtime.h>

__global__ void copy(double *to, const double *from, long count) {
  long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i];
}

static void require(bool holds) {
  if (holds) return;
  fprintf(stderr, "a CUDA call failed: %s\n", cudaGetErrorString(cudaGetLastError()));
  exit(1);
}

static double *zeros(long count) {
  double *memory;
  require(cudaMalloc(&memory, 8 * count) == cudaSuccess && cudaMemset(memory, 0, 8 * count) == cudaSuccess);
  return memory;
}

template <typename Work> static double best_seconds(Work work) {
  cudaEvent_t start, end;
  require(cudaEventCreate(&start) == cudaSuccess && cudaEventCreate(&end) == cudaSuccess);
  float best = 1e9f, milliseconds;
  for (int run = 0; run < 10; run++) {
    cudaEventRecord(start);
    work();
    cudaEventRecord(end);
    require(cudaEventSynchronize(end) == cudaSuccess && cudaGetLastError() == cudaSuccess);
    cudaEventElapsedTime(&milliseconds, start, end);
    best = std::min(best, milliseconds);
  }
  return best / 1e3;
}

int main(int, char **arguments) {
  long count = atol(arguments[1]), n = atol(arguments[2]);
  double *to = zeros(count), *from = zeros(count), *a = zeros(n * n), *b = zeros(n * n), *c = zeros(n * n);
  double alpha = 1.5, beta = 0.5;
  cublasHandle_t handle;
  require(cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS);
  double copying = best_seconds([&] { copy<<<(count + 255) / 256, 256>>>(to, from, count); });
  double multiplying = best_seconds([&] {
    require(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, a, n, b, n, &beta, c, n) == CUBLAS_STATUS_SUCCESS);
  });
  printf("%f %f\n", 16e-9 * count / copying, 2e-9 * n * n * n / multiplying);
}
