/* 64-bit hashes of numbers, the same on every platform. */
#ifndef PROGSG__HASH_H
#define PROGSG__HASH_H

#include "arena.h"

/* Folds value into hash. Every bit of the result depends on every bit of both. */
PROGSG__FN uint64_t progsg__hash_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) + UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ (hash >> 32);
}

/* Never 0. */
PROGSG__FN uint64_t progsg__hash_point(const int32_t *point, int32_t size) {
    uint64_t hash = 0;
    for (int32_t i = 0; i < size; i++) hash = progsg__hash_mix(hash, (uint32_t)point[i]);
    return hash ? hash : 1;
}

#endif
