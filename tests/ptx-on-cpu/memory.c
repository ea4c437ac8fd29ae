// Allocations and copies. Device memory is host memory that is listed here.
#include "mock.h"

#define PAGE 4096ULL
#define DEVICE_BYTES ((u64)setting("PTX_MEMORY", 80 << 10) << 20)
// Poisoning a larger allocation would commit memory that the program may never touch.
#define MOST_POISONED_BYTES (64ULL << 20)

// Kernels can reach all three, as with unified addressing.
enum kind { DEVICE, PINNED, REGISTERED };

struct allocation {
    u64 start;
    u64 bytes;
    enum kind kind;
};

static struct allocation *allocations; // In order of address.
static size_t allocation_count;
static u64 pool_used, device_bytes_used;
u64 pool;

u64 free_bytes(void) {
    return DEVICE_BYTES - device_bytes_used;
}

void *reserve(u64 bytes) {
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        perror("ptx-on-cpu: cannot reserve address space");
        _exit(1);
    }
    return start;
}

static size_t count_starting_up_to(u64 address) {
    size_t low = 0;
    size_t high = allocation_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (allocations[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct allocation *find(u64 address) {
    size_t count = count_starting_up_to(address);
    if (count == 0)
        return NULL;
    struct allocation *last = &allocations[count - 1];
    return address - last->start < last->bytes ? last : NULL;
}

bool is_allocated(u64 address, u64 bytes) {
    struct allocation *found = find(address);
    return found && bytes <= found->start + found->bytes - address;
}

bool is_in_pool(u64 address) {
    return pool && address - pool < POOL_BYTES;
}

static void insert(struct allocation added) {
    size_t place = count_starting_up_to(added.start);
    allocations = realloc(allocations, (allocation_count + 1) * sizeof added);
    memmove(allocations + place + 1, allocations + place, (allocation_count - place) * sizeof added);
    allocations[place] = added;
    allocation_count++;
}

// Addresses are never reused and a page lies between neighbours, so that stale pointers and overruns fault.
static status allocate(u64 *address, u64 bytes, enum kind kind) {
    ENTER_CONTEXT();
    if (bytes == 0)
        return INVALID_VALUE;
    if (bytes > free_bytes() || pool_used + bytes + 2 * PAGE > POOL_BYTES)
        return OUT_OF_MEMORY;
    if (!pool)
        pool = (u64)reserve(POOL_BYTES);
    *address = pool + pool_used + PAGE;
    pool_used += PAGE + (bytes + PAGE - 1) / PAGE * PAGE;
    insert((struct allocation){*address, bytes, kind});
    if (bytes < MOST_POISONED_BYTES)
        memset((void *)*address, POISON_BYTE, bytes);
    if (kind == DEVICE) {
        counts.allocations++;
        device_bytes_used += bytes;
    }
    return SUCCESS;
}

static status release(u64 address, enum kind kind) {
    ENTER_CONTEXT();
    struct allocation *found = find(address);
    if (!found || found->start != address || found->kind != kind)
        return INVALID_VALUE;
    if (kind == DEVICE)
        device_bytes_used -= found->bytes;
    if (kind != REGISTERED)
        madvise((void *)address, found->bytes, MADV_DONTNEED);
    allocation_count--;
    memmove(found, found + 1, (allocations + allocation_count - found) * sizeof *found);
    return SUCCESS;
}

status cuMemAlloc_v2(u64 *address, size_t bytes) {
    return allocate(address, bytes, DEVICE);
}

status cuMemFree_v2(u64 address) {
    return release(address, DEVICE);
}

status cuMemAllocAsync(u64 *address, size_t bytes, void *stream) {
    return allocate(address, bytes, DEVICE);
}

status cuMemFreeAsync(u64 address, void *stream) {
    return release(address, DEVICE);
}

status cuMemHostAlloc(u64 *address, size_t bytes, u32 flags) {
    return allocate(address, bytes, PINNED);
}

status cuMemFreeHost(void *host) {
    return release((u64)host, PINNED);
}

status cuMemHostRegister_v2(void *host, size_t bytes, u32 flags) {
    ENTER_CONTEXT();
    u64 start = (u64)host;
    if (!host || bytes == 0)
        return INVALID_VALUE;
    if (find(start) || count_starting_up_to(start) != count_starting_up_to(start + bytes - 1))
        return ALREADY_REGISTERED;
    insert((struct allocation){start, bytes, REGISTERED});
    return SUCCESS;
}

status cuMemHostRegister(void *host, size_t bytes, u32 flags) {
    return cuMemHostRegister_v2(host, bytes, flags);
}

status cuMemHostUnregister(void *host) {
    return release((u64)host, REGISTERED);
}

status cuMemGetInfo_v2(size_t *unused_bytes, size_t *total_bytes) {
    ENTER_CONTEXT();
    *unused_bytes = free_bytes();
    *total_bytes = DEVICE_BYTES;
    return SUCCESS;
}

status cuMemsetD8_v2(u64 address, u8 value, size_t bytes) {
    ENTER_CONTEXT();
    if (bytes && !is_allocated(address, bytes))
        return INVALID_VALUE;
    memset((void *)address, value, bytes);
    return SUCCESS;
}

status cuMemsetD8Async(u64 address, u8 value, size_t bytes, void *stream) {
    return cuMemsetD8_v2(address, value, bytes);
}

static status copy(void *to, const void *from, u64 device_side, size_t bytes) {
    ENTER_CONTEXT();
    if (bytes && !is_allocated(device_side, bytes))
        return INVALID_VALUE;
    memcpy(to, from, bytes);
    counts.copies++;
    counts.bytes += bytes;
    return SUCCESS;
}

status cuMemcpyHtoD_v2(u64 device, const void *host, size_t bytes) {
    return copy((void *)device, host, device, bytes);
}

status cuMemcpyDtoH_v2(void *host, u64 device, size_t bytes) {
    return copy(host, (void *)device, device, bytes);
}

status cuMemcpyHtoDAsync_v2(u64 device, const void *host, size_t bytes, void *stream) {
    return cuMemcpyHtoD_v2(device, host, bytes);
}

status cuMemcpyDtoHAsync_v2(void *host, u64 device, size_t bytes, void *stream) {
    return cuMemcpyDtoH_v2(host, device, bytes);
}

// These two have the layout of CUDA_MEMCPY2D.
struct side {
    size_t x_bytes;
    size_t y;
    enum { HOST_MEMORY = 1, DEVICE_MEMORY = 2 } type;
    char *host;
    char *device;
    void *array;
    size_t pitch;
};

struct rectangle {
    struct side from;
    struct side to;
    size_t width_bytes;
    size_t height;
};

static char *row_address(const struct side *side, size_t row) {
    return (side->type == HOST_MEMORY ? side->host : side->device) + (side->y + row) * side->pitch + side->x_bytes;
}

static status check_side(const struct side *side, const struct rectangle *shape) {
    if (side->type != HOST_MEMORY && side->type != DEVICE_MEMORY)
        return unsupported("memory type", side->type);
    if (side->pitch < side->x_bytes + shape->width_bytes)
        return INVALID_VALUE;
    if (side->type == HOST_MEMORY || shape->width_bytes == 0 || shape->height == 0)
        return SUCCESS;
    u64 span = (shape->height - 1) * side->pitch + shape->width_bytes;
    return is_allocated((u64)row_address(side, 0), span) ? SUCCESS : INVALID_VALUE;
}

status cuMemcpy2D_v2(const struct rectangle *shape) {
    ENTER_CONTEXT();
    status outcome = check_side(&shape->from, shape);
    if (outcome == SUCCESS)
        outcome = check_side(&shape->to, shape);
    if (outcome != SUCCESS)
        return outcome;
    for (size_t row = 0; row < shape->height; row++)
        memmove(row_address(&shape->to, row), row_address(&shape->from, row), shape->width_bytes);
    counts.copies++;
    counts.bytes += shape->width_bytes * shape->height;
    return SUCCESS;
}

status cuMemcpy2DAsync_v2(const struct rectangle *shape, void *stream) {
    return cuMemcpy2D_v2(shape);
}
