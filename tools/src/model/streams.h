/* A kernel in; out, the texts that the source encoder can read: its tokens, with or without the
 * pragma slots among them, and its caption.
 *
 * A stream's length does not depend on the design, which only fills the slots. */
#ifndef PROGSG__STREAMS_H
#define PROGSG__STREAMS_H

#include "slots.h"

/* In job->keep. */
typedef struct progsg__stream {
    progsg__term *terms;
    int32_t *slots; /* the position of each row's first slot; NULL if it has none */
    int32_t count;
} progsg__stream;

PROGSG__FN void progsg__stream_fill(const progsg__stream *stream, const progsg__term *slots,
                                    int32_t rows) {
    for (int32_t row = 0; stream->slots && row < rows; row++)
        memcpy(stream->terms + stream->slots[row], slots + row * PROGSG__ROW_SLOTS,
               PROGSG__ROW_SLOTS * sizeof *slots);
}

static void progsg__stream_clear(progsg__job *job, const progsg__stream *stream,
                                 const progsg__facts *facts) {
    int32_t rows = progsg__row_count(facts);
    progsg__term *slots = PROGSG__TEMP(job, progsg__term, rows * PROGSG__ROW_SLOTS);
    progsg__slots_fill(facts, NULL, slots);
    progsg__stream_fill(stream, slots, rows);
}

PROGSG__FN progsg__stream progsg__stream_plain(progsg__job *job, const progsg__graph *graph) {
    progsg__stream stream = {PROGSG__KEEP(job, progsg__term, graph->token_count), NULL,
                             graph->token_count};
    for (int32_t i = 0; i < stream.count; i++) stream.terms[i].word = graph->tokens[i];
    return stream;
}

/* Each row's slots stand before the token of its block. A function that is called twice has the
 * slots of both calls. */
PROGSG__FN progsg__stream progsg__stream_marked(progsg__job *job, const progsg__facts *facts,
                                                const progsg__graph *graph) {
    int32_t rows = progsg__row_count(facts), count = graph->token_count + rows * PROGSG__ROW_SLOTS;
    progsg__stream stream = {PROGSG__KEEP(job, progsg__term, count),
                             PROGSG__KEEP(job, int32_t, rows), count};
    int32_t *places = PROGSG__TEMP(job, int32_t, graph->token_count);
    for (int32_t row = 0; row < rows; row++) places[graph->nodes[row].token] += PROGSG__ROW_SLOTS;
    for (int32_t i = 0; i < graph->token_count; i++) {
        if (i) places[i] += places[i - 1] + 1;
        stream.terms[places[i]].word = graph->tokens[i];
    }
    for (int32_t row = rows - 1; row >= 0; row--)
        stream.slots[row] = places[graph->nodes[row].token] -= PROGSG__ROW_SLOTS;
    progsg__stream_clear(job, &stream, facts);
    return stream;
}

/* ---- Captions ---- */

enum { PROGSG__CAPTION_ROW = 7 + PROGSG__ROW_SLOTS }; /* the most terms that a row takes */

static void progsg__caption_say(progsg__stream *caption, int32_t extra, double number) {
    caption->terms[caption->count++] = progsg__term_extra(extra, number);
}

static void progsg__caption_open(progsg__stream *caption, int32_t row, int32_t extra, double size) {
    progsg__caption_say(caption, extra, size);
    caption->slots[row] = caption->count;
    caption->count += PROGSG__ROW_SLOTS;
}

/* kind(trips) slots [varying] [recurrence] [reduction] operations(n) accesses(n) */
static void progsg__caption_region(progsg__stream *caption, const progsg__facts *facts,
                                   int32_t row) {
    const progsg__region *region = &facts->regions[row];
    int32_t recurrences = 0, reductions = 0;
    for (int32_t i = region->first_dependence; i < region->end_dependence; i++) {
        const progsg__dependence *carried = &facts->dependences[i];
        if (carried->kind != PROGSG__DEPENDENCE_FLOW || carried->is_covered) continue;
        ++*(carried->reduction < 0 ? &recurrences : &reductions);
    }
    progsg__caption_open(caption, row, PROGSG__EXTRA_REGION + (int32_t)region->kind, region->trips);
    if (region->kind == PROGSG__REGION_LOOP && !region->is_constant)
        progsg__caption_say(caption, PROGSG__EXTRA_VARYING, region->trips_mean);
    if (recurrences) progsg__caption_say(caption, PROGSG__EXTRA_RECURRENCE, recurrences);
    if (reductions) progsg__caption_say(caption, PROGSG__EXTRA_REDUCTION, reductions);
    progsg__caption_say(caption, PROGSG__EXTRA_OPERATIONS, region->end_op - region->first_op);
    progsg__caption_say(caption, PROGSG__EXTRA_ACCESSES, region->end_access - region->first_access);
}

/* What the analysis says of the kernel: each region, the regions in it, and "end"; then for each
 * array, kind(elements) slots bits(n) accesses(n). */
PROGSG__FN progsg__stream progsg__stream_caption(progsg__job *job, const progsg__facts *facts) {
    int32_t rows = progsg__row_count(facts);
    progsg__stream caption = {PROGSG__KEEP(job, progsg__term, rows * PROGSG__CAPTION_ROW),
                              PROGSG__KEEP(job, int32_t, rows), 0};
    for (int32_t row = 0; row < facts->region_count; row++) {
        progsg__caption_region(&caption, facts, row);
        for (int32_t open = row; open >= 0 && facts->regions[open].end == row + 1;
             open = facts->regions[open].parent)
            progsg__caption_say(&caption, PROGSG__EXTRA_END, 0);
    }
    for (int32_t row = facts->region_count; row < rows; row++) {
        const progsg__array *array = &facts->arrays[row - facts->region_count];
        progsg__caption_open(&caption, row, PROGSG__EXTRA_ARRAY + (int32_t)array->kind,
                             array->elements);
        progsg__caption_say(&caption, PROGSG__EXTRA_BITS, array->bits);
        progsg__caption_say(&caption, PROGSG__EXTRA_ACCESSES, array->access_count);
    }
    progsg__stream_clear(job, &caption, facts);
    return caption;
}

#endif
