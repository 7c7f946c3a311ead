/* The loop nests of attention, in three forms; nests.h says how they are written.
 *
 * Along links in lanes, each lane is a design and all have the same links. Within a sequence, the
 * lanes are queries, and keys and values are broadcast as weights are. For messages on plain rows,
 * a vector holds neighbouring channels. Each head's width is a multiple of 16. */
#ifndef PROGSG__ATTENTION_H
#define PROGSG__ATTENTION_H

#include "links.h"
#include "nests.h"

typedef struct progsg__shape {
    size_t width, hidden, heads;
} progsg__shape;

/* The floats from one row's query, key and value to the next's. Without the gap, one head's part of
 * every row would fall in the same few sets of the nearest cache. */
#define PROGSG__PROJECTED(width, lanes) ((3 * (width) + 16) * (lanes))

typedef struct progsg__messages {
    progsg__shape shape;
    float *sums; /* each row's attended values are added to it; one with no link gets nothing */
    const float *queries;
    size_t stride, count; /* of both */
    const float *offers;  /* each source's key, then its value */
    size_t offer_stride;
    const float *kinds; /* a row for each kind of link, added to its key and value; may be NULL */
} progsg__messages;

/* Leaves the softmax's numerators in the scores, and returns one over their sum. */
#define PROGSG__DEFINE_WEIGH                                                                  \
    PROGSG__TARGET PROGSG__INLINE PROGSG__VEC PROGSG__V(weigh)(float *scores, size_t count) { \
        PROGSG__VEC top = PROGSG__AT(scores, 0), total = PROGSG__V(splat)(0.0f);              \
        for (size_t s = 1; s < count; s++) top = PROGSG__V(max)(top, PROGSG__AT(scores, s));  \
        for (size_t s = 0; s < count; s++) {                                                  \
            PROGSG__VEC weight = PROGSG__V(exp)(PROGSG__V(sub)(PROGSG__AT(scores, s), top));  \
            total = PROGSG__V(add)(total, weight);                                            \
            PROGSG__PUT(scores, s, weight);                                                   \
        }                                                                                     \
        return PROGSG__V(div)(PROGSG__V(splat)(1.0f), total);                                 \
    }

/* One head of one row, whose links these are. `head` points at the head's part of the first row's
 * query, and a query, key or value is `span` floats long. */
#define PROGSG__DEFINE_ATTEND_ROW                                                                 \
    PROGSG__TARGET PROGSG__INLINE void PROGSG__V(attend_row)(                                     \
        float *head, size_t span, size_t size, const progsg__link *links, size_t count,           \
        float *scores) {                                                                          \
        size_t stride = PROGSG__PROJECTED(span / PROGSG__LANES, PROGSG__LANES);                   \
        float *query = head + stride * (size_t)links->row;                                        \
        PROGSG__VEC tile[PROGSG__TILE], temper = PROGSG__V(splat)(1 / sqrtf((float)size));        \
        for (size_t i = 0; i < size; i += PROGSG__TILE) {                                         \
            PROGSG__EACH_OF_TILE(tile[t] = PROGSG__V(mul)(PROGSG__AT(query, i + t), temper));     \
            for (size_t s = 0; s < count; s++) {                                                  \
                const float *key =                                                                \
                    head + stride * (size_t)links[s].source + span + i * PROGSG__LANES;           \
                PROGSG__VEC dots[2] = {PROGSG__AT(scores, s), PROGSG__V(splat)(0.0f)};            \
                PROGSG__EACH_OF_TILE(                                                             \
                    dots[t % 2] = PROGSG__V(madd)(tile[t], PROGSG__AT(key, t), dots[t % 2]));     \
                PROGSG__PUT(scores, s, PROGSG__V(add)(dots[0], dots[1]));                         \
            }                                                                                     \
        }                                                                                         \
        PROGSG__VEC share = PROGSG__V(weigh)(scores, count);                                      \
        for (size_t i = 0; i < size; i += PROGSG__TILE) {                                         \
            PROGSG__EACH_OF_TILE(tile[t] = PROGSG__V(splat)(0.0f));                               \
            for (size_t s = 0; s < count; s++) {                                                  \
                const float *value =                                                              \
                    head + stride * (size_t)links[s].source + 2 * span + i * PROGSG__LANES;       \
                PROGSG__VEC weight = PROGSG__AT(scores, s);                                       \
                PROGSG__EACH_OF_TILE(tile[t] =                                                    \
                                         PROGSG__V(madd)(weight, PROGSG__AT(value, t), tile[t])); \
            }                                                                                     \
            PROGSG__EACH_OF_TILE(PROGSG__PUT(query, i + t, PROGSG__V(mul)(tile[t], share)));      \
        }                                                                                         \
    }

/* One head at a time, so that its keys and values stay in the nearest cache. */
#define PROGSG__DEFINE_ATTEND                                                                      \
    PROGSG__TARGET static void PROGSG__V(attend)(float *projected, progsg__shape shape,            \
                                                 progsg__links links, const float *biases,         \
                                                 float *scores) {                                  \
        size_t size = shape.width / shape.heads, count;                                            \
        const progsg__link *end = links.items + links.count;                                       \
        for (size_t head = 0; head < shape.heads; head++) {                                        \
            for (const progsg__link *link = links.items; link < end; link += count) {              \
                for (count = 0; link + count < end && link[count].row == link->row; count++) {     \
                    float bias = biases[(size_t)link[count].kind * shape.heads + head];            \
                    PROGSG__PUT(scores, count, PROGSG__V(splat)(bias));                            \
                }                                                                                  \
                PROGSG__V(attend_row)                                                              \
                (projected + head * size * PROGSG__LANES, shape.width * PROGSG__LANES, size, link, \
                 count, scores);                                                                   \
            }                                                                                      \
        }                                                                                          \
    }

#define PROGSG__DEFINE_ATTEND_ALL                                                                 \
    PROGSG__TARGET static void PROGSG__V(attend_all)(                                             \
        float *query, progsg__shape shape, const float *offers, size_t count, float *scores) {    \
        size_t size = shape.width / shape.heads, stride = 2 * shape.width;                        \
        PROGSG__VEC sum[PROGSG__TILE], temper = PROGSG__V(splat)(1 / sqrtf((float)size));         \
        for (size_t head = 0; head < shape.heads;                                                 \
             head++, offers += size, query += size * PROGSG__LANES) {                             \
            for (size_t s = 0; s < count; s += PROGSG__TILE) {                                    \
                PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(splat)(0.0f));                            \
                PROGSG__V(accumulate)(sum, offers + s * stride, stride, 1, query, size);          \
                PROGSG__EACH_OF_TILE(PROGSG__PUT(scores, s + t, PROGSG__V(mul)(sum[t], temper))); \
            }                                                                                     \
            PROGSG__VEC share = PROGSG__V(weigh)(scores, count);                                  \
            for (size_t i = 0; i < size; i += PROGSG__TILE) {                                     \
                PROGSG__EACH_OF_TILE(sum[t] = PROGSG__V(splat)(0.0f));                            \
                PROGSG__V(accumulate)(sum, offers + shape.width + i, 1, stride, scores, count);   \
                PROGSG__EACH_OF_TILE(PROGSG__PUT(query, i + t, PROGSG__V(mul)(sum[t], share)));   \
            }                                                                                     \
        }                                                                                         \
    }

/* A vector of what a link offers: its source's key or value, plus its kind's row if there is one.
 */
#define PROGSG__OFFERED(offer, kind, i)                                                     \
    ((kind) ? PROGSG__V(add)(PROGSG__V(load)((offer) + (i)), PROGSG__V(load)((kind) + (i))) \
            : PROGSG__V(load)((offer) + (i)))

#define PROGSG__DEFINE_SCORE_LINKS                                                    \
    PROGSG__TARGET static void PROGSG__V(score_links)(                                \
        float *scores, const progsg__messages *messages, progsg__links links) {       \
        const progsg__messages m = *messages;                                         \
        size_t width = m.shape.width, size = width / m.shape.heads;                   \
        float temper = 1 / sqrtf((float)size);                                        \
        for (int32_t l = 0; l < links.count; l++) {                                   \
            const progsg__link link = links.items[l];                                 \
            const float *query = m.queries + (size_t)link.row * m.stride;             \
            const float *key = m.offers + (size_t)link.source * m.offer_stride;       \
            const float *kind = m.kinds ? m.kinds + (size_t)link.kind * width : NULL; \
            for (size_t at = 0; at < width; at += size) {                             \
                PROGSG__VEC dot = PROGSG__V(splat)(0.0f);                             \
                for (size_t i = at; i < at + size; i += PROGSG__LANES)                \
                    dot = PROGSG__V(madd)(PROGSG__V(load)(query + i),                 \
                                          PROGSG__OFFERED(key, kind, i), dot);        \
                *scores++ = PROGSG__V(total)(dot) * temper;                           \
            }                                                                         \
        }                                                                             \
    }

#define PROGSG__DEFINE_SEND                                                                    \
    PROGSG__TARGET static void PROGSG__V(send)(const progsg__messages *messages,               \
                                               progsg__links links, const float *weights,      \
                                               const float *totals) {                          \
        const progsg__messages m = *messages;                                                  \
        size_t width = m.shape.width, size = width / m.shape.heads;                            \
        for (int32_t l = 0; l < links.count; l++) {                                            \
            const progsg__link link = links.items[l];                                          \
            const float *value = m.offers + (size_t)link.source * m.offer_stride + width;      \
            const float *kind = m.kinds ? m.kinds + (size_t)link.kind * width : NULL;          \
            const float *total = totals + (size_t)link.row * m.shape.heads;                    \
            float *sum = m.sums + (size_t)link.row * m.stride;                                 \
            for (size_t at = 0; at < width; at += size) {                                      \
                PROGSG__VEC share = PROGSG__V(splat)(*weights++ / *total++);                   \
                for (size_t i = at; i < at + size; i += PROGSG__LANES) {                       \
                    PROGSG__VEC more = PROGSG__V(madd)(share, PROGSG__OFFERED(value, kind, i), \
                                                       PROGSG__V(load)(sum + i));              \
                    PROGSG__V(store)(sum + i, more);                                           \
                }                                                                              \
            }                                                                                  \
        }                                                                                      \
    }

#endif
