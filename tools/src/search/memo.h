/* The merits of the points that a search has scored, by a 64-bit hash of the point.
 * The table has a fixed size, and starts afresh in the rare search that fills it. */
#ifndef PROGSG__MEMO_H
#define PROGSG__MEMO_H

#include "../base/hash.h"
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
