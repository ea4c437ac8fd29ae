// What the parts of the mock library share.
#pragma once
#define _GNU_SOURCE

#include "device.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_THREADS 1024
#define THREADS_PER_PROCESSOR 2048
#define MOST_SHARED_BYTES 49152
#define POOL_BYTES (1ULL << 40)

// The driver's own numbers.
typedef enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    INVALID_CONTEXT = 201,
    INVALID_PTX = 218,
    NOT_FOUND = 500,
    ILLEGAL_ADDRESS = 700,
    ALREADY_REGISTERED = 712,
    NOT_SUPPORTED = 801,
} status;

// Both lists end in an entry of zeros.
struct module {
    const struct variable *variables;
    const struct kernel *kernels;
};

struct function {
    const struct module *module;
    const struct kernel *kernel;
};

struct counts {
    u64 allocations, copies, bytes, launches, atomics, streams, loads;
};

#pragma GCC visibility push(hidden)
extern struct counts counts;
extern pthread_mutex_t device_lock;
extern _Thread_local bool is_in_context;
extern u64 pool;

int setting(const char *name, int fallback);
status unsupported(const char *what, int number);
void report_counts(void);
void *reserve(u64 bytes);
bool is_allocated(u64 address, u64 bytes);
bool is_in_pool(u64 address);
u64 free_bytes(void);
int processors(void);
bool may_be_stale(u64 address, int bytes, enum access access);

static inline void unlock(int *unused) {
    pthread_mutex_unlock(&device_lock);
}
#pragma GCC visibility pop

// Holds the device until the end of the enclosing block. All work is synchronous, whatever its stream.
#define LOCK_DEVICE() __attribute__((cleanup(unlock), unused)) int held = pthread_mutex_lock(&device_lock)
#define ENTER_CONTEXT()         \
    if (!is_in_context)         \
        return INVALID_CONTEXT; \
    LOCK_DEVICE()
