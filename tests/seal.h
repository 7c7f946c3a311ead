/* For tests that change a blob's bytes, and want to reach the checks behind its checksum. */
#ifndef SEAL_H
#define SEAL_H

#include "../tools/src/nn/blob.h"

/* Puts the size and the checksum in the header right. */
static inline void seal(uint8_t *blob, size_t size) {
    for (int i = 0; i < 4; i++) blob[PROGSG__BLOB_AT_SIZE + i] = (uint8_t)(size >> 8 * i);
    uint32_t checksum = progsg__blob_checksum(blob, size);
    for (int i = 0; i < 4; i++) blob[PROGSG__BLOB_AT_CHECKSUM + i] = (uint8_t)(checksum >> 8 * i);
}

#endif
