/* A stand-in for NVIDIA's driver with one sm_80 GPU. It aborts on a call that the driver API's documentation forbids. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Device addresses carry a mark, so that the host cannot use one by mistake. */
#define MARK (1ul << 62)
#define MOST_PTX (1 << 20)
#define IN_CONTEXT assert(current == &context)

static int is_initialised, context, modules;
static _Thread_local int *current;
static char *ptx;

static void *host(unsigned long address) { assert(address & MARK); return (void *)(address ^ MARK); }

int cuInit(unsigned flags) { assert(flags == 0); is_initialised = 1; return 0; }
int cuDeviceGetCount(int *count) { assert(is_initialised); *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { assert(ordinal == 0); *device = 42; return 0; }
int cuDeviceGetName(char *name, int length, int device) { assert(device == 42); snprintf(name, length, "Mock GPU"); return 0; }
int cuDevicePrimaryCtxRetain(int **result, int device) { assert(device == 42); *result = &context; return 0; }
int cuCtxSetCurrent(int *given) { current = given; return 0; }
int cuCtxSynchronize(void) { IN_CONTEXT; return getenv("MOCK_FAULT") ? 700 : 0; }

int cuGetErrorString(int error, const char **text) {
  static char buffer[32];
  snprintf(buffer, sizeof buffer, "error %d", error);
  *text = buffer;
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  enum { PROCESSORS = 16, MAJOR = 75, MINOR = 76 };
  assert(device == 42 && (attribute == PROCESSORS || attribute == MAJOR || attribute == MINOR));
  *value = attribute == PROCESSORS ? 10 : attribute == MAJOR ? 8 : 0;
  return 0;
}

int cuMemAlloc_v2(unsigned long *address, size_t bytes) {
  IN_CONTEXT;
  assert(bytes > 0);
  if (getenv("MOCK_MEMORY") && bytes > strtoul(getenv("MOCK_MEMORY"), NULL, 10)) return 2;
  *address = (unsigned long)malloc(bytes) | MARK;
  return 0;
}

int cuMemFree_v2(unsigned long address) { IN_CONTEXT; free(host(address)); return 0; }
int cuMemcpyHtoD_v2(unsigned long to, const void *from, size_t bytes) { IN_CONTEXT; memcpy(host(to), from, bytes); return 0; }
int cuMemcpyDtoH_v2(void *to, unsigned long from, size_t bytes) { IN_CONTEXT; memcpy(to, host(from), bytes); return 0; }

int cuLinkCreate_v2(unsigned count, int *options, void **values, char ***state) {
  enum { ERROR_LOG = 5, ERROR_LOG_BYTES = 6 };
  IN_CONTEXT;
  assert(count == 2 && options[0] == ERROR_LOG && options[1] == ERROR_LOG_BYTES);
  memset(values[0], 0, (size_t)values[1]);
  ptx = calloc(MOST_PTX, 1);
  *state = &ptx;
  return 0;
}

int cuLinkAddData_v2(char **state, int kind, char *data, size_t bytes, const char *name, unsigned count, int *options, void **values) {
  enum { PTX = 1 };
  assert(kind == PTX && strlen(data) + 1 == bytes && strstr(data, ".target sm_80") && name && count == 0);
  strncat(*state, data, MOST_PTX - 1 - strlen(*state));
  modules++;
  return 0;
}

int cuLinkComplete(char **state, void **image, size_t *bytes) {
  fprintf(stderr, "linked %d modules\n", modules);
  *image = *state;
  *bytes = strlen(*state);
  return 0;
}

/* The image goes with the state. */
int cuLinkDestroy(char **state) { memset(*state, 0, strlen(*state)); return 0; }
int cuModuleLoadData(char **module, const char *image) { IN_CONTEXT; assert(*image); *module = strdup(image); return 0; }

int cuModuleGetFunction(char **function, char *module, const char *name) {
  char entry[256];
  snprintf(entry, sizeof entry, ".entry %s(", name);
  *function = strstr(module, entry);
  return *function ? 0 : 500;
}

int cuFuncGetAttribute(int *value, int attribute, char *function) { assert(attribute == 0 && function); *value = 1024; return 0; }

int cuLaunchKernel(char *function, unsigned groups, unsigned groups_y, unsigned groups_z, unsigned threads, unsigned threads_y,
                   unsigned threads_z, unsigned shared_bytes, void *stream, unsigned long **parameters, void **extra) {
  IN_CONTEXT;
  assert(groups_y * groups_z * threads_y * threads_z == 1 && shared_bytes == 0 && !stream && !extra);
  int count = 0;
  for (char *at = function; (at = strstr(at + 1, ".param .u64")) && at < strchr(function, ')');) count++;
  /* The third from the end is the record of a failure, which starts empty. */
  assert(*(long *)host(*parameters[count - 3]) == 0);
  fprintf(stderr, "launch %u x %u, first data %d\n", groups, threads, *(int *)host(*parameters[0]));
  return 0;
}
