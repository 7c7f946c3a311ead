/* The source encoder: a kernel's texts in, cut into chunks, and a transformer on each chunk.
 *
 * A chunk opens with a summary token. MORPH's queries stand before that, in every chunk, and are
 * averaged over the chunks after each layer, which keeps the time linear in the text. */
#ifndef PROGSG__CHUNKS_H
#define PROGSG__CHUNKS_H

#include "encoding.h"
#include "streams.h"

PROGSG__FN float *progsg__chunk_at(const progsg__encoding *run, size_t chunk, size_t position) {
    return run->chunks + (chunk * run->length + position) * run->width;
}

/* Between count plain rows and a chunk's positions from first on. */
PROGSG__FN void progsg__chunk_get(const progsg__encoding *run, float *x, size_t chunk, size_t first,
                                  size_t count) {
    memcpy(x, progsg__chunk_at(run, chunk, first), count * run->width * sizeof *x);
}

PROGSG__FN void progsg__chunk_put(const progsg__encoding *run, const float *x, size_t chunk,
                                  size_t first, size_t count) {
    memcpy(progsg__chunk_at(run, chunk, first), x, count * run->width * sizeof *x);
}

/* The source's terms, and then the caption's, each starting a chunk. */
static void progsg__chunks_cut(progsg__encoding *run) {
    progsg__job *job = run->job;
    const progsg_kernel *kernel = run->kernel;
    size_t content = run->encoder->chunk - 1, starts[2];
    progsg__stream streams[2] = {{NULL, NULL, 0}, {NULL, NULL, 0}};
    streams[0] = run->slots ? progsg__stream_marked(job, kernel->facts, kernel->graph)
                            : progsg__stream_plain(job, kernel->graph);
    if (run->encoder->parts & PROGSG__WITH_CAPTION)
        streams[1] = progsg__stream_caption(job, kernel->facts);
    for (int i = 0; i < 2; i++) {
        if (run->slots) progsg__stream_fill(&streams[i], run->slots, (int32_t)run->rows);
        starts[i] = run->chunk_count * content;
        run->chunk_count += ((size_t)streams[i].count + content - 1) / content;
    }
    run->slot_places = streams[0].slots;
    run->terms = PROGSG__TEMP(job, progsg__term, run->chunk_count * content);
    for (size_t i = 0; i < run->chunk_count * content; i++) run->terms[i].word = PROGSG__BLANK;
    for (int i = 0; i < 2 && streams[i].count; i++)
        memcpy(run->terms + starts[i], streams[i].terms,
               (size_t)streams[i].count * sizeof *run->terms);
}

/* opening is added to every summary token, and may be NULL. */
PROGSG__FN void progsg__chunks_start(progsg__encoding *run, const float *opening) {
    const progsg__encoder *encoder = run->encoder;
    size_t width = run->width;
    progsg__chunks_cut(run);
    const progsg__term *term = run->terms;
    run->chunks = progsg__encode_rows(run, run->chunk_count * run->length, width);
    run->summaries = progsg__encode_rows(run, run->chunk_count, width);
    if (run->wants_tokens)
        run->attention = progsg__encode_rows(run, run->chunk_count, encoder->chunk - 1);
    for (size_t chunk = 0; chunk < run->chunk_count; chunk++) {
        float *x = progsg__chunk_at(run, chunk, encoder->query_count);
        memcpy(x, encoder->positions, encoder->chunk * width * sizeof *x);
        if (opening) progsg__row_add(x, 1, opening, width);
        for (size_t position = 1; position < encoder->chunk; position++)
            progsg__encode_term(run, x + position * width, *term++);
    }
}

/* Adds this layer's part of the attention that a chunk's summary token pays each of its terms. */
static void progsg__chunk_watch(progsg__encoding *run, const progsg__transformer *layer,
                                size_t chunk) {
    const progsg__encoder *encoder = run->encoder;
    progsg__mark mark = progsg__arena_mark(&run->job->scratch);
    size_t width = run->width, size = width / encoder->shape.heads, content = encoder->chunk - 1;
    const float *x = progsg__chunk_at(run, chunk, 0);
    float *shares = progsg__encode_rows(run, run->length, 1);
    const float *projected =
        progsg__encode_linear(run, &layer->project, x, run->length, PROGSG__NORMALISED);
    const float *query = projected + encoder->query_count * 3 * width, *keys = projected + width;
    for (size_t at = 0; at < width; at += size) {
        for (size_t i = 0; i < run->length; i++)
            shares[i] =
                progsg__row_dot(query + at, keys + i * 3 * width + at, size) / sqrtf((float)size);
        progsg__encode_softmax(shares, run->length);
        for (size_t i = 0; i < content; i++)
            run->attention[chunk * content + i] +=
                shares[run->length - content + i] /
                (float)(encoder->shape.heads * encoder->joint_count);
    }
    progsg__arena_rewind(&run->job->scratch, mark);
}

/* Runs the transformer of joint layer index, and copies out the summaries. */
PROGSG__FN void progsg__chunks_transform(progsg__encoding *run, size_t index) {
    const progsg__encoder *encoder = run->encoder;
    const progsg__transformer *layer = &encoder->joint[index].source;
    int is_last = index + 1 == encoder->joint_count && !run->wants_tokens;
    for (size_t chunk = 0; chunk < run->chunk_count; chunk++) {
        if (run->wants_tokens) progsg__chunk_watch(run, layer, chunk);
        progsg__transform_sequence(&run->work, &run->sequence, layer,
                                   progsg__chunk_at(run, chunk, 0),
                                   is_last ? encoder->query_count + 1 : run->length);
        progsg__chunk_get(run, run->summaries + chunk * run->width, chunk, encoder->query_count, 1);
    }
}

/* The same layer on the queries and each chunk together. */
PROGSG__FN void progsg__chunks_transform_with_queries(progsg__encoding *run, size_t index) {
    size_t count = run->encoder->query_count, floats = count * run->width;
    float *own = progsg__encode_rows(run, 1, floats);
    for (size_t chunk = 0; chunk < run->chunk_count; chunk++)
        progsg__chunk_put(run, run->queries, chunk, 0, count);
    progsg__chunks_transform(run, index);
    memset(run->queries, 0, floats * sizeof(float));
    for (size_t chunk = 0; chunk < run->chunk_count; chunk++) {
        progsg__chunk_get(run, own, chunk, 0, count);
        progsg__row_add(run->queries, 1 / (float)run->chunk_count, own, floats);
    }
}

#endif
