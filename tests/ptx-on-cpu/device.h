// What translated PTX and the mock library share.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Named as PTX names them.
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;
typedef __int128 s128;

// Memory and registers start as garbage, so that code which counts on zeros fails.
#define POISON_BYTE 0xa5
#define POISON_WORD 0xdeadbeefdeadbeefULL
#define WARP_SIZE 32

// An instruction with no state space may reach any; an address with none is not the device's.
enum space { NO_SPACE, GLOBAL, SHARED, LOCAL, CONST };
enum access { LOAD, CACHED_LOAD, STORE, ATOMIC };
enum shuffle { UP, DOWN, BFLY, IDX };

// Every kernel and device function has this type, so that calls need no prototypes.
typedef void ptx_function(char *result, char **parameters);

struct variable {
    u64 start;
    u64 bytes;
    enum space space;
};

struct kernel {
    const char *name;
    ptx_function *run;
    u32 most_threads;     // From .maxntid, or 0.
    u32 required_threads; // From .reqntid, or 0.
    u64 frame_bytes;      // Of local memory, along its deepest chain of calls.
};

extern u64 ptx_thread, ptx_threads, ptx_block, ptx_blocks;

// A site is the line number and text of an instruction. It is shown in faults, and its address identifies it.
_Noreturn void ptx_fault(const char *site, const char *format, ...) __attribute__((format(printf, 2, 3)));
enum space ptx_space_of(u64 address);
void ptx_check(u64 address, int bytes, enum space expected, enum access access, const char *site);
void ptx_declare_shared(void *start, u64 bytes, const char *site);
void ptx_exit(void);
void ptx_barrier(const char *site);
u32 ptx_shuffle(enum shuffle mode, u32 value, u32 operand, u32 bounds, u32 mask, bool *in_range, const char *site);

// Translated code is not optimised, since compiling it would then take longer than running it.
#define INLINE static inline __attribute__((always_inline))

union bits {
    u32 b32;
    u64 b64;
    float f32;
    double f64;
};

INLINE float f32_from_bits(u64 bits) {
    return (union bits){.b32 = bits}.f32;
}

INLINE double f64_from_bits(u64 bits) {
    return (union bits){.b64 = bits}.f64;
}

INLINE u64 bits_of_f32(float value) {
    return (union bits){.f32 = value}.b32;
}

INLINE u64 bits_of_f64(double value) {
    return (union bits){.f64 = value}.b64;
}

INLINE float flush_to_zero(float value) {
    return fabsf(value) < 0x1p-126f ? copysignf(0, value) : value;
}

static inline u64 reverse_bits(u64 value) {
    u64 result = 0;
    for (int bit = 0; bit < 64; bit++)
        result |= (value >> bit & 1) << (63 - bit);
    return result;
}

static inline u64 extract_field(u64 value, int start, int length, int width, bool is_signed) {
    int last = start + length < width ? start + length - 1 : width - 1;
    u64 sign = is_signed && length ? value >> last & 1 : 0;
    u64 result = 0;
    for (int bit = 0; bit < width; bit++)
        result |= (bit < length && start + bit < width ? value >> (start + bit) & 1 : sign) << bit;
    return result;
}

static inline u64 insert_field(u64 field, u64 into, int start, int length) {
    for (int bit = 0; bit < length && start + bit < 64; bit++)
        into = (into & ~(1ULL << (start + bit))) | (field >> bit & 1) << (start + bit);
    return into;
}

static inline u32 permute_bytes(u32 low, u32 high, u32 selectors) {
    u64 both = (u64)high << 32 | low;
    u32 result = 0;
    for (int place = 0; place < 4; place++) {
        int selector = selectors >> 4 * place & 15;
        u8 byte = both >> 8 * (selector & 7);
        if (selector & 8)
            byte = byte & 128 ? 255 : 0;
        result |= (u32)byte << 8 * place;
    }
    return result;
}
