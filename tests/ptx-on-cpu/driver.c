// The device, its context and streams, and the loading of modules.
#include "mock.h"
#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>

struct counts counts;
pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
_Thread_local bool is_in_context;

// Contexts and streams have no state, but their handles must not be null.
static char handle;

int setting(const char *name, int fallback) {
    const char *text = getenv(name);
    return text ? atoi(text) : fallback;
}

int processors(void) {
    return setting("PTX_PROCESSORS", 132);
}

status unsupported(const char *what, int number) {
    fprintf(stderr, "ptx-on-cpu: not covered: %s %d\n", what, number);
    return NOT_SUPPORTED;
}

void report_counts(void) {
    if (!setting("PTX_COUNT", 0))
        return;
    fprintf(stderr,
            "allocations=%" PRIu64 " copies=%" PRIu64 " bytes=%" PRIu64 " launches=%" PRIu64 " atomics=%" PRIu64
            " streams=%" PRIu64 " loads=%" PRIu64 "\n",
            counts.allocations, counts.copies, counts.bytes, counts.launches, counts.atomics, counts.streams,
            counts.loads);
}

status cuInit(u32 flags) {
    static bool started;
    LOCK_DEVICE();
    if (!started)
        atexit(report_counts);
    started = true;
    return SUCCESS;
}

status cuDriverGetVersion(int *version) {
    *version = 12040;
    return SUCCESS;
}

static const char *describe(status error) {
    switch (error) {
    case SUCCESS:
        return "no error";
    case INVALID_VALUE:
        return "invalid argument";
    case OUT_OF_MEMORY:
        return "out of memory";
    case INVALID_CONTEXT:
        return "invalid device context";
    case ILLEGAL_ADDRESS:
        return "an illegal memory access was encountered";
    case INVALID_PTX:
        return "a PTX JIT compilation failed";
    case NOT_FOUND:
        return "named symbol not found";
    case ALREADY_REGISTERED:
        return "part or all of the requested memory range is already mapped";
    case NOT_SUPPORTED:
        return "operation not supported";
    }
    return NULL;
}

status cuGetErrorString(status error, const char **text) {
    *text = describe(error);
    return *text ? SUCCESS : INVALID_VALUE;
}

status cuDeviceGetCount(int *count) {
    *count = 1;
    return SUCCESS;
}

status cuDeviceGet(int *device, int ordinal) {
    *device = 0;
    return SUCCESS;
}

status cuDeviceGetName(char *name, int capacity, int device) {
    snprintf(name, capacity, "emulated H100");
    return SUCCESS;
}

status cuDeviceGetAttribute(int *value, int attribute, int device) {
    const int known[][2] = {
        {1, MOST_THREADS},                  // MAX_THREADS_PER_BLOCK
        {8, MOST_SHARED_BYTES},             // MAX_SHARED_MEMORY_PER_BLOCK
        {10, WARP_SIZE},                    // WARP_SIZE
        {16, processors()},                 // MULTIPROCESSOR_COUNT
        {39, THREADS_PER_PROCESSOR},        // MAX_THREADS_PER_MULTIPROCESSOR
        {75, 9},                            // COMPUTE_CAPABILITY_MAJOR
        {76, 0},                            // COMPUTE_CAPABILITY_MINOR
        {88, setting("PTX_PAGEABLE", 0)},   // PAGEABLE_MEMORY_ACCESS
    };
    for (size_t row = 0; row < sizeof known / sizeof *known; row++) {
        if (known[row][0] == attribute) {
            *value = known[row][1];
            return SUCCESS;
        }
    }
    return unsupported("device attribute", attribute);
}

status cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = &handle;
    return SUCCESS;
}

status cuCtxSetCurrent(void *context) {
    is_in_context = context == &handle;
    return SUCCESS;
}

status cuCtxSynchronize(void) {
    return SUCCESS;
}

// Accepted, but not enforced.
status cuCtxSetLimit(int limit, size_t value) {
    return SUCCESS;
}

status cuStreamCreate(void **stream, u32 flags) {
    *stream = &handle;
    return SUCCESS;
}

status cuStreamSynchronize(void *stream) {
    ENTER_CONTEXT();
    return counts.launches && setting("PTX_FAIL", 0) ? ILLEGAL_ADDRESS : SUCCESS;
}

status cuStreamDestroy_v2(void *stream) {
    return SUCCESS;
}

// A linked image is the text of its units with a form feed after each; the translator does the linking.
struct link {
    FILE *stream;
    char *image;
    size_t bytes;
};

status cuLinkCreate_v2(u32 option_count, void *options, void **values, struct link **link) {
    *link = calloc(1, sizeof **link);
    (*link)->stream = open_memstream(&(*link)->image, &(*link)->bytes);
    return SUCCESS;
}

status cuLinkAddData_v2(struct link *link, int kind, const char *ptx, size_t bytes, const char *name, u32 option_count,
                        void *options, void **values) {
    fwrite(ptx, 1, strnlen(ptx, bytes), link->stream);
    fputc('\f', link->stream);
    return SUCCESS;
}

status cuLinkComplete(struct link *link, void **image, size_t *bytes) {
    fflush(link->stream);
    *image = link->image;
    *bytes = link->bytes + 1;
    return SUCCESS;
}

status cuLinkDestroy(struct link *link) {
    fclose(link->stream);
    free(link->image);
    free(link);
    return SUCCESS;
}

static bool translate(char *ptx_path, char *library_path) {
    // -B keeps Python from leaving compiled files beside the sources.
    char *command[] = {getenv("PTX_ON_CPU_PYTHON"), "-B", getenv("PTX_ON_CPU_TRANSLATOR"), ptx_path, library_path, 0};
    pid_t child;
    int outcome;
    if (posix_spawn(&child, command[0], NULL, NULL, command, environ))
        return false;
    return waitpid(child, &outcome, 0) == child && outcome == 0;
}

// Each load gets a file of its own, since two modules with the same text must not share their variables.
static void *load(const char *ptx) {
    char ptx_path[PATH_MAX];
    char library_path[PATH_MAX + sizeof ".so"];
    snprintf(ptx_path, sizeof ptx_path, "%s/module-XXXXXX", getenv("PTX_ON_CPU_CACHE"));
    int file = mkstemp(ptx_path);
    if (file < 0) {
        perror(ptx_path);
        return NULL;
    }
    dprintf(file, "%s", ptx);
    close(file);
    snprintf(library_path, sizeof library_path, "%s.so", ptx_path);
    void *library = NULL;
    if (translate(ptx_path, library_path)) {
        library = dlopen(library_path, RTLD_NOW);
        if (!library)
            fprintf(stderr, "ptx-on-cpu: %s\n", dlerror());
    }
    unlink(ptx_path);
    unlink(library_path);
    return library;
}

status cuModuleLoadData(struct module **module, const char *ptx) {
    if (!is_in_context)
        return INVALID_CONTEXT;
    void *library = load(ptx);
    if (!library)
        return INVALID_PTX;
    *module = malloc(sizeof **module);
    **module = (struct module){dlsym(library, "ptx_variables"), dlsym(library, "ptx_kernels")};
    return SUCCESS;
}

status cuModuleGetFunction(struct function **function, const struct module *module, const char *name) {
    for (const struct kernel *kernel = module->kernels; kernel->name; kernel++) {
        if (strcmp(kernel->name, name) == 0) {
            *function = malloc(sizeof **function);
            **function = (struct function){module, kernel};
            return SUCCESS;
        }
    }
    return NOT_FOUND;
}
