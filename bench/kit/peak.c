// Prints the first NVIDIA GPU's peaks, as settings for the benchmarks: in double precision, and of its memory.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { CLOCK_KHZ = 13, PROCESSORS = 16, MEMORY_KHZ = 36, BUS_BITS = 37, MAJOR = 75, MINOR = 76, SINGLES_PER_DOUBLE = 87 };

static int (*get)(int *value, int attribute, int device);

static double ask(int attribute) {
  int value;
  if (get(&value, attribute, 0)) exit(1);
  return value;
}

int main(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver || ((int (*)(unsigned))dlsym(driver, "cuInit"))(0)) return 1;
  get = dlsym(driver, "cuDeviceGetAttribute");
  double single_lanes = 10 * ask(MAJOR) + ask(MINOR) <= 80 ? 64 : 128;
  // A fused multiply-add is two operations, and memory moves on both edges of its clock.
  double gflops = 2 * single_lanes / ask(SINGLES_PER_DOUBLE) * ask(PROCESSORS) * ask(CLOCK_KHZ) / 1e6;
  printf("PEAK_GFLOPS=%.0f PEAK_GBS=%.0f\n", gflops, 2 * ask(BUS_BITS) / 8 * ask(MEMORY_KHZ) / 1e6);
}
