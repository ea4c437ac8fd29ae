// Runs kernels and checks what they do. Blocks run one after another, and the threads of a block are coroutines that
// give way only at a barrier, a shuffle or their end.
#include "mock.h"
#include <inttypes.h>
#include <stdarg.h>

#ifndef __x86_64__
#error "switch_stack is written for x86-64"
#endif

#define FAULT_STATUS 77
#define STACK_BYTES (4ULL << 20)
// The odd spacing keeps the tops of the stacks from competing for the same cache lines.
#define STACK_SPACING (STACK_BYTES + 4160)
#define PER_THREAD_STREAM ((void *)2)
#define SAVED_REGISTERS 6
#define MOST_SHARED_VARIABLES 256
#define MOST_BLOCKS_PER_PROCESSOR 32

enum state { READY, AT_BARRIER, AT_SHUFFLE, EXITED };

struct thread {
    enum state state;
    const char *site; // Where it waits.
    void *stack_pointer;
    u32 offered; // To a shuffle.
};

u64 ptx_thread, ptx_threads, ptx_block, ptx_blocks;

static struct thread threads[MOST_THREADS];
static u64 stacks;
static void *scheduler_stack_pointer;
static const struct function *running;
static char **running_parameters;
static bool reversed, reaches_host, noted_early_exit;
static u32 shuffled[WARP_SIZE];
static struct variable shared[MOST_SHARED_VARIABLES];
static int shared_count;
static u64 shared_bytes;

void ptx_fault(const char *site, const char *format, ...) {
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    fputs("ptx-on-cpu: fault: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, ", in %s, block %" PRIu64 ", thread %" PRIu64 ", %s\n", running->kernel->name, ptx_block,
            ptx_thread, site);
    report_counts();
    // The program's exit handlers might call the driver, which is locked.
    _exit(FAULT_STATUS);
}

static u64 stack_of(u64 thread) {
    return stacks + thread * STACK_SPACING;
}

static bool holds(const struct variable *variable, u64 address, u64 bytes) {
    u64 offset = address - variable->start;
    return offset < variable->bytes && bytes <= variable->bytes - offset;
}

static enum space space_of_range(u64 address, u64 bytes) {
    if (address - stack_of(ptx_thread) < STACK_BYTES)
        return LOCAL;
    for (int index = 0; index < shared_count; index++) {
        if (holds(&shared[index], address, bytes))
            return SHARED;
    }
    if (is_allocated(address, bytes))
        return GLOBAL;
    for (const struct variable *variable = running->module->variables; variable->start; variable++) {
        if (holds(variable, address, bytes))
            return variable->space;
    }
    return reaches_host && !is_in_pool(address) ? GLOBAL : NO_SPACE;
}

enum space ptx_space_of(u64 address) {
    return space_of_range(address, 1);
}

void ptx_check(u64 address, int bytes, enum space expected, enum access access, const char *site) {
    enum space space = space_of_range(address, bytes);
    const char *problem = NULL;
    if (space == NO_SPACE)
        problem = is_in_pool(address) ? "outside any allocation" : "not device memory";
    else if (address & (bytes - 1))
        problem = "misaligned address";
    else if (expected != NO_SPACE && expected != space)
        problem = "wrong state space";
    else if (access == ATOMIC && space == LOCAL)
        problem = "atomic on local memory";
    else if (access >= STORE && space == CONST)
        problem = "store to constant memory";
    else if (access != LOAD && space == GLOBAL && may_be_stale(address, bytes, access))
        problem = "the kernel both sets this and reads it through the read-only cache";
    if (problem)
        ptx_fault(site, "%s (%#" PRIx64 ")", problem, address);
    counts.atomics += access == ATOMIC;
    counts.loads += access < STORE && space == GLOBAL;
}

// Every thread passes the declaration; the first of its block makes the variable.
void ptx_declare_shared(void *start, u64 bytes, const char *site) {
    for (int index = 0; index < shared_count; index++) {
        if (shared[index].start == (u64)start)
            return;
    }
    shared_bytes += bytes;
    if (shared_bytes > MOST_SHARED_BYTES || shared_count == MOST_SHARED_VARIABLES)
        ptx_fault(site, "too much static shared memory (%" PRIu64 " bytes)", shared_bytes);
    shared[shared_count++] = (struct variable){(u64)start, bytes, SHARED};
    memset(start, POISON_BYTE, bytes);
}

// Not swapcontext, which makes a system call each time.
__attribute__((visibility("hidden"))) void switch_stack(void **save, void *resume);
__asm__(".pushsection .text\n"
        "switch_stack:\n"
        "    push %rbp\n"
        "    push %rbx\n"
        "    push %r12\n"
        "    push %r13\n"
        "    push %r14\n"
        "    push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov %rsi, %rsp\n"
        "    pop %r15\n"
        "    pop %r14\n"
        "    pop %r13\n"
        "    pop %r12\n"
        "    pop %rbx\n"
        "    pop %rbp\n"
        "    ret\n"
        ".popsection");

static void give_way(enum state state, const char *site) {
    struct thread *self = &threads[ptx_thread];
    self->state = state;
    self->site = site;
    switch_stack(&self->stack_pointer, scheduler_stack_pointer);
}

void ptx_exit(void) {
    give_way(EXITED, NULL);
}

void ptx_barrier(const char *site) {
    give_way(AT_BARRIER, site);
}

u32 ptx_shuffle(enum shuffle mode, u32 value, u32 operand, u32 bounds, u32 mask, bool *in_range, const char *site) {
    if (mask != UINT32_MAX)
        ptx_fault(site, "not covered: a shuffle with the partial mask %#x", mask);
    threads[ptx_thread].offered = value;
    give_way(AT_SHUFFLE, site);

    int lane = ptx_thread % WARP_SIZE;
    int step = operand & 31;
    int segment_mask = bounds >> 8 & 31;
    int first = lane & segment_mask;
    int limit = first | (bounds & 31 & ~segment_mask);
    const int sources[] = {
        [UP] = lane - step,
        [DOWN] = lane + step,
        [BFLY] = lane ^ step,
        [IDX] = first | (step & ~segment_mask),
    };
    int source = sources[mode];
    *in_range = mode == UP ? source >= limit : source <= limit;
    return shuffled[*in_range ? source : lane];
}

static void start_thread(void) {
    running->kernel->run(NULL, running_parameters);
    ptx_exit();
}

static u64 in_turn(u64 index, u64 count) {
    return reversed ? count - 1 - index : index;
}

// Lets the threads in a range go on if they all wait at one instruction. Returns false if none is in that state.
static bool release_waiting(u64 first, u64 count, enum state state, const char *problem) {
    const char *site = NULL;
    for (u64 index = first; index < first + count && !site; index++) {
        if (threads[index].state == state)
            site = threads[index].site;
    }
    if (!site)
        return false;
    for (ptx_thread = first; ptx_thread < first + count; ptx_thread++) {
        struct thread *thread = &threads[ptx_thread];
        if (thread->state != EXITED) {
            if (thread->site != site)
                ptx_fault(thread->site, "%s (another is at %s)", problem, site);
            thread->state = READY;
        } else if (state == AT_BARRIER && !noted_early_exit) {
            noted_early_exit = true;
            fprintf(stderr, "ptx-on-cpu: note: threads of %s exited while others wait at a barrier\n",
                    running->kernel->name);
        }
    }
    return true;
}

// Runs a warp until each of its threads has exited or reached a barrier.
static void run_warp(u64 first) {
    u64 lanes = ptx_threads - first < WARP_SIZE ? ptx_threads - first : WARP_SIZE;
    do {
        for (u64 turn = 0; turn < lanes; turn++) {
            ptx_thread = first + in_turn(turn, lanes);
            if (threads[ptx_thread].state == READY)
                switch_stack(&scheduler_stack_pointer, threads[ptx_thread].stack_pointer);
        }
        // A copy, since one lane may offer its next value before another has read this one.
        for (u64 lane = 0; lane < WARP_SIZE; lane++) {
            bool takes_part = lane < lanes && threads[first + lane].state == AT_SHUFFLE;
            shuffled[lane] = takes_part ? threads[first + lane].offered : (u32)POISON_WORD;
        }
    } while (release_waiting(first, lanes, AT_SHUFFLE, "a thread misses its warp's shuffle"));
}

static void run_block(void) {
    shared_count = 0;
    shared_bytes = 0;
    for (const struct variable *variable = running->module->variables; variable->start; variable++) {
        if (variable->space == SHARED)
            memset((void *)variable->start, POISON_BYTE, variable->bytes);
    }
    for (u64 index = 0; index < ptx_threads; index++) {
        // As switch_stack would have left it, and aligned as after a call.
        void **return_address = (void **)(stack_of(index) + STACK_BYTES - 16);
        *return_address = start_thread;
        threads[index] = (struct thread){.state = READY, .stack_pointer = return_address - SAVED_REGISTERS};
    }
    u64 warps = (ptx_threads + WARP_SIZE - 1) / WARP_SIZE;
    do {
        for (u64 turn = 0; turn < warps; turn++)
            run_warp(in_turn(turn, warps) * WARP_SIZE);
    } while (release_waiting(0, ptx_threads, AT_BARRIER, "threads wait at different barriers"));
}

// PTX_THREADS stands for a kernel's use of registers, which a declared size would have kept in bounds.
static u32 thread_limit(const struct kernel *kernel) {
    u32 declared = kernel->required_threads ? kernel->required_threads : kernel->most_threads;
    u32 limit = declared ? declared : setting("PTX_THREADS", MOST_THREADS);
    return limit < MOST_THREADS ? limit : MOST_THREADS;
}

static void count_stream(void *stream) {
    static _Thread_local bool has_own;
    if (stream == PER_THREAD_STREAM && !has_own) {
        has_own = true;
        counts.streams++;
    }
}

status cuLaunchKernel(const struct function *function, u32 grid_x, u32 grid_y, u32 grid_z, u32 block_x, u32 block_y,
                      u32 block_z, u32 dynamic_shared_bytes, void *stream, char **parameters, void **extra) {
    const struct kernel *kernel = function->kernel;
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1)
        return unsupported("a launch with dimensions beyond", 1);
    if (dynamic_shared_bytes)
        return unsupported("dynamic shared memory of size", dynamic_shared_bytes);
    if (grid_x == 0 || grid_x > INT32_MAX || block_x == 0 || block_x > thread_limit(kernel))
        return INVALID_VALUE;
    if (kernel->required_threads && block_x != kernel->required_threads)
        return INVALID_VALUE;

    ENTER_CONTEXT();
    // The driver keeps a frame for every thread that the device can hold, however few are launched.
    if (kernel->frame_bytes * processors() * THREADS_PER_PROCESSOR > free_bytes())
        return OUT_OF_MEMORY;
    counts.launches++;
    count_stream(stream);
    reaches_host = setting("PTX_PAGEABLE", 0);
    if (!stacks)
        stacks = (u64)reserve(MOST_THREADS * STACK_SPACING);
    running = function;
    running_parameters = parameters;
    reversed = setting("PTX_REVERSE", 0);
    noted_early_exit = false;
    ptx_threads = block_x;
    ptx_blocks = grid_x;
    for (u64 turn = 0; turn < ptx_blocks; turn++) {
        ptx_block = in_turn(turn, ptx_blocks);
        run_block();
    }
    return SUCCESS;
}

status cuFuncGetAttribute(int *value, int attribute, const struct function *function) {
    enum { MAX_THREADS_PER_BLOCK = 0 };
    if (attribute != MAX_THREADS_PER_BLOCK)
        return unsupported("function attribute", attribute);
    *value = thread_limit(function->kernel);
    return SUCCESS;
}

// Only threads limit the answer: the use of registers and shared memory is not known.
status cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const struct function *function, int block_threads,
                                                   size_t dynamic_shared_bytes) {
    if (block_threads <= 0)
        return INVALID_VALUE;
    int warps = (block_threads - 1) / WARP_SIZE + 1;
    int fitting = (u32)block_threads > thread_limit(function->kernel) ? 0 : THREADS_PER_PROCESSOR / WARP_SIZE / warps;
    *blocks = fitting < MOST_BLOCKS_PER_PROCESSOR ? fitting : MOST_BLOCKS_PER_PROCESSOR;
    return SUCCESS;
}
