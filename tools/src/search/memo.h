/* A set of 64-bit hashes, each in a numbered slot. It has a fixed size, and starts afresh in the
 * rare search that fills it. Threads may read it together. */
#ifndef PROGSG__MEMO_H
#define PROGSG__MEMO_H

#include "../base/job.h"

typedef struct progsg__memo {
    uint64_t *hashes; /* 0: an empty slot */
    size_t capacity, count;
} progsg__memo;

/* With room for that many hashes, unless that takes more than most_slots, a power of two. */
PROGSG__FN progsg__memo progsg__memo_create(progsg__job *job, double hashes, size_t most_slots) {
    progsg__memo memo = {NULL, 4, 0};
    while (memo.capacity < most_slots && 0.75 * (double)memo.capacity < hashes) memo.capacity *= 2;
    memo.hashes = PROGSG__TEMP(job, uint64_t, memo.capacity);
    return memo;
}

/* The slot that holds hash, which is not 0, or else the empty one in which it belongs. */
PROGSG__FN size_t progsg__memo_find(const progsg__memo *memo, uint64_t hash) {
    size_t mask = memo->capacity - 1, slot = (size_t)(hash >> 32) & mask;
    while (memo->hashes[slot] && memo->hashes[slot] != hash) slot = (slot + 1) & mask;
    return slot;
}

PROGSG__FN int progsg__memo_holds(const progsg__memo *memo, uint64_t hash) {
    return memo->hashes[progsg__memo_find(memo, hash)] != 0;
}

/* Returns the hash's slot. */
PROGSG__FN size_t progsg__memo_add(progsg__memo *memo, uint64_t hash) {
    if (memo->count == memo->capacity / 4 * 3) {
        memset(memo->hashes, 0, memo->capacity * sizeof *memo->hashes);
        memo->count = 0;
    }
    size_t slot = progsg__memo_find(memo, hash);
    memo->count += !memo->hashes[slot];
    memo->hashes[slot] = hash;
    return slot;
}

#endif
