// The read-only cache is not kept in step with stores, so one launch must not both set a word and read it that way.
#include "mock.h"

#define WORD 4

// For each word of the pool: the last launch that did either to it, and in the lowest bit which.
static u32 *marks;

bool may_be_stale(u64 address, int bytes, enum access access) {
    if (!is_in_pool(address) || bytes < WORD)
        return false;
    if (!marks)
        marks = reserve(POOL_BYTES / WORD * sizeof *marks);
    u32 own = counts.launches << 1 | (access == CACHED_LOAD);
    bool is_stale = false;
    for (u64 word = (address - pool) / WORD; word < (address - pool + bytes) / WORD; word++) {
        is_stale |= marks[word] == (own ^ 1);
        marks[word] = own;
    }
    return is_stale;
}
