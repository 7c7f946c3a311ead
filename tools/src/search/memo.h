/* The merits of the points that a search has scored, by a 64-bit hash of the point.
 * The table has a fixed size, and starts afresh in the rare search that fills it. */
#ifndef PROGSG__MEMO_H
#define PROGSG__MEMO_H

#include "../base/job.h"
#include "merit.h"

enum { PROGSG__MEMO_MAX_SLOTS = 1 << 20 };

typedef struct progsg__memo_slot {
    uint64_t hash; /* 0: empty */
    progsg__merit merit;
} progsg__memo_slot;

typedef struct progsg__memo {
    progsg__memo_slot *slots;
    size_t capacity, count;
} progsg__memo;

/* Folds value into hash. Every bit of the result depends on every bit of both. */
PROGSG__FN uint64_t progsg__memo_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) + UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ (hash >> 32);
}

PROGSG__FN uint64_t progsg__memo_hash(const int32_t *point, int32_t size) {
    uint64_t hash = 0;
    for (int32_t i = 0; i < size; i++) hash = progsg__memo_mix(hash, (uint32_t)point[i]);
    return hash ? hash : 1;
}

PROGSG__FN progsg__memo progsg__memo_create(progsg__job *job, int64_t points) {
    progsg__memo memo = {NULL, 1024, 0};
    while (memo.capacity < PROGSG__MEMO_MAX_SLOTS && (int64_t)memo.capacity / 2 < points)
        memo.capacity *= 2;
    memo.slots = PROGSG__TEMP(job, progsg__memo_slot, memo.capacity);
    return memo;
}

/* Slots stay where they are until the next call of this. count is at most 256. */
PROGSG__FN void progsg__memo_reserve(progsg__memo *memo, size_t count) {
    if (memo->count + count <= memo->capacity / 4 * 3) return;
    memset(memo->slots, 0, memo->capacity * sizeof *memo->slots);
    memo->count = 0;
}

/* The slot that holds hash, or else the empty one in which it belongs. */
PROGSG__FN progsg__memo_slot *progsg__memo_find(const progsg__memo *memo, uint64_t hash) {
    size_t mask = memo->capacity - 1, at = (size_t)hash & mask;
    while (memo->slots[at].hash && memo->slots[at].hash != hash) at = (at + 1) & mask;
    return &memo->slots[at];
}

#endif
