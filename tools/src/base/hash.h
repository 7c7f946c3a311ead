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

/* Depends on the platform's byte order. Four chains run side by side, to hide their latency. */
PROGSG__FN uint64_t progsg__hash_bytes(uint64_t hash, const void *data, size_t size) {
    const char *bytes = (const char *)data;
    uint64_t a = 1, b = 2, c = 3, d = 4, words[4];
    for (; size >= sizeof words; size -= sizeof words, bytes += sizeof words) {
        memcpy(words, bytes, sizeof words);
        a = progsg__hash_mix(a, words[0]), b = progsg__hash_mix(b, words[1]);
        c = progsg__hash_mix(c, words[2]), d = progsg__hash_mix(d, words[3]);
    }
    memset(words, 0, sizeof words);
    memcpy(words, bytes, size);
    uint64_t chains[] = {a, b, c, d};
    for (size_t i = 0; i < 4; i++)
        hash = progsg__hash_mix(hash + progsg__hash_mix(chains[i], words[i]), 0);
    return hash;
}

/* Never 0. */
PROGSG__FN uint64_t progsg__hash_point(const int32_t *point, int32_t size) {
    uint64_t hash = 0;
    for (int32_t i = 0; i < size; i++) hash = progsg__hash_mix(hash, (uint32_t)point[i]);
    return hash ? hash : 1;
}

#endif
