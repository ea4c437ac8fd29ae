// Usage: client CASE < PTX. Calls the driver as a runtime would. The case "good" must pass and the others must fault.
#include <assert.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// Calls without a prototype, so 64-bit arguments need 64-bit types.
#define TRY(name, ...) ((int (*)())dlsym(driver, #name))(__VA_ARGS__)
#define MUST(name, ...) assert(TRY(name, __VA_ARGS__) == 0)

struct side {
    size_t x_bytes, y;
    int type;
    void *host, *device, *array;
    size_t pitch;
};

struct rectangle {
    struct side from, to;
    size_t width_bytes, height;
};

static void *driver, *module, *stream;

static void *kernel(const char *name) {
    void *function;
    MUST(cuModuleGetFunction, &function, module, name);
    return function;
}

static int launch(const char *name, int threads, void *data) {
    return TRY(cuLaunchKernel, kernel(name), 1, 1, 1, threads, 1, 1, 0, stream, (void *[]){&data}, NULL);
}

static void test_memory(void) {
    char *device;
    char host[9] = "abcdefgh";
    size_t before, after, total;
    MUST(cuMemGetInfo_v2, &before, &total);
    MUST(cuMemAllocAsync, &device, 8L, stream);
    MUST(cuMemGetInfo_v2, &after, &total);
    assert(before - after == 8);
    MUST(cuMemsetD8_v2, device, '.', 8L);
    MUST(cuMemsetD8Async, device, '-', 1L, stream);
    assert(TRY(cuMemsetD8_v2, device, 0, 9L));

    struct rectangle shape = {{.type = 1, .host = host, .pitch = 2, .y = 1},
                              {.type = 2, .device = device, .pitch = 4, .x_bytes = 1}, 2, 2};
    MUST(cuMemcpy2D_v2, &shape);
    MUST(cuMemcpyDtoHAsync_v2, host, device, 8L, stream);
    assert(strcmp(host, "-cd..ef.") == 0);
    MUST(cuMemcpyHtoDAsync_v2, device, "01234567", 8L, stream);
    shape = (struct rectangle){shape.to, shape.from, 2, 2};
    MUST(cuMemcpy2DAsync_v2, &shape, stream);
    MUST(cuStreamSynchronize, stream);
    assert(strcmp(host, "-c1256f.") == 0);
    shape.height = 3;
    assert(TRY(cuMemcpy2D_v2, &shape));
    MUST(cuMemFreeAsync, device, stream);
    assert(TRY(cuMemFreeAsync, device, stream));
}

static void test_vectors_in_host_memory(void) {
    _Alignas(16) int words[4] = {1, 2, 3, 4};
    MUST(cuMemHostRegister_v2, words, sizeof words, 0);
    assert(TRY(cuMemHostRegister, words, sizeof words, 0) == 712);
    assert(launch("vectors", 1, words) == 0);
    assert(memcmp(words, (int[]){4, 3, 2, 1}, sizeof words) == 0);
    MUST(cuMemHostUnregister, words);
}

static void test_shuffles(void) {
    int(*results)[4];
    MUST(cuMemHostAlloc, &results, 64 * sizeof *results, 0);
    assert(launch("shuffles", 64, results) == 0);
    for (int thread = 0; thread < 64; thread++) {
        assert(results[thread][0] == (thread % 32 ? thread - 1 : thread));
        assert(results[thread][1] == (thread % 8 < 6 ? thread + 2 : -1));
        assert(results[thread][2] == (thread ^ 16));
        assert(results[thread][3] == (thread < 32 ? 5 : thread - 32));
    }
    MUST(cuMemFreeHost, results);
}

static void test_limits(void) {
    int value;
    MUST(cuDriverGetVersion, &value);
    assert(value >= 12000);
    MUST(cuCtxSetLimit, 0, 4096L);
    MUST(cuFuncGetAttribute, &value, 0, kernel("vectors"));
    assert(value == 64);
    MUST(cuOccupancyMaxActiveBlocksPerMultiprocessor, &value, kernel("prints"), 256, 0L);
    assert(value == 8);
    assert(launch("vectors", 65, NULL));
    assert(launch("shuffles", 32, NULL));
}

int main(int count, char **arguments) {
    static char ptx[1 << 16];
    const char *name = arguments[1];
    char *device;
    void *context;
    fread(ptx, 1, sizeof ptx - 1, stdin);
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    MUST(cuInit, 0);
    assert(TRY(cuMemAlloc_v2, &device, 24L) == 201);
    MUST(cuDevicePrimaryCtxRetain, &context, 0);
    MUST(cuCtxSetCurrent, context);
    if (TRY(cuModuleLoadData, &module, ptx))
        return 3;
    MUST(cuStreamCreate, &stream, 0);
    MUST(cuMemAlloc_v2, &device, 24L);
    if (strcmp(name, "good") == 0) {
        test_memory();
        test_vectors_in_host_memory();
        test_shuffles();
        test_limits();
        assert(launch("prints", 1, NULL) == 0);
    } else if (strcmp(name, "host_pointer") == 0) {
        launch("vectors", 1, ptx);
    } else if (strcmp(name, "overrun") == 0) {
        launch("vectors", 1, device + 16);
    } else if (strcmp(name, "misaligned") == 0) {
        launch("vectors", 1, device + 4);
    } else {
        launch(name, 2, device);
    }
    MUST(cuStreamDestroy_v2, stream);
}
