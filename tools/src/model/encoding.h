/* One run of the encoders: its state, and the steps that work on plain rows of floats, whether they
 * are nodes, summaries or queries. All of its memory is the job's. */
#ifndef PROGSG__ENCODING_H
#define PROGSG__ENCODING_H

#include "../graph/kernel.h"
#include "../nn/messages.h"
#include "../nn/sequence.h"
#include "variants.h"

typedef struct progsg__encoding {
    progsg__job *job;
    const progsg__encoder *encoder;
    const progsg_kernel *kernel;
    const progsg__term *slots; /* the design's; NULL if the encoders read none */
    progsg__workspace work;
    progsg__sequence sequence; /* for one chunk */
    size_t width, rows;

    size_t node_count, first_node; /* the nodes before it are left out: they have no edge */
    float *nodes;
    float *known; /* jumping knowledge: each node's maximum over the layers so far */
    progsg__links edges;

    size_t chunk_count, length; /* a chunk's positions: the queries, its summary, its terms */
    progsg__term *terms;        /* [chunk][encoder->chunk - 1], filled up with blanks */
    const int32_t *slot_places; /* each row's among the terms; NULL if the source has none */
    float *chunks;              /* [chunk][position][width] */
    float *summaries, *queries;
    progsg__links to_blocks, to_chunks, to_queries;

    /* If wants_tokens is set, the last layer computes every token and not the summaries alone. */
    int wants_tokens;
    float *attention; /* then, for each term: its summary's, as a mean over heads and layers */
} progsg__encoding;

PROGSG__FN progsg__encoding progsg__encoding_begin(progsg__job *job, const progsg__kernels *kernels,
                                                   const progsg__encoder *encoder,
                                                   const progsg_kernel *kernel,
                                                   const progsg__term *slots) {
    progsg__encoding run;
    memset(&run, 0, sizeof run);
    run.job = job;
    run.encoder = encoder;
    run.kernel = kernel;
    run.slots = slots;
    run.width = encoder->shape.width;
    run.rows = (size_t)progsg__row_count(kernel->facts);
    run.length = encoder->query_count + encoder->chunk;
    run.sequence = progsg__sequence_make(job, kernels, run.width, run.length);
    run.work = progsg__workspace_make(job, &job->scratch, kernels, encoder->shape,
                                      run.sequence.groups, 4 * run.width);
    return run;
}

PROGSG__FN float *progsg__encode_rows(const progsg__encoding *run, size_t count, size_t width) {
    return (float *)progsg__push(run->job, &run->job->scratch, count, width * sizeof(float));
}

PROGSG__FN float *progsg__encode_linear(const progsg__encoding *run, const progsg__matrix *matrix,
                                        const float *x, size_t count, progsg__intake intake) {
    float *out = progsg__encode_rows(run, count, matrix->rows);
    progsg__linear_rows(&run->work, out, matrix, x, count, intake);
    return out;
}

/* Adds the term's vector to x. The blank's is zero. */
PROGSG__FN void progsg__encode_term(const progsg__encoding *run, float *x, progsg__term term) {
    size_t width = run->width;
    if (term.word < PROGSG__BLANK)
        progsg__row_add(x, 1, run->encoder->token_words + (size_t)term.word * width, width);
    if (term.word < PROGSG__FIRST_EXTRA) return;
    const float *pair =
        run->encoder->extra_words + (size_t)(term.word - PROGSG__FIRST_EXTRA) * 2 * width;
    progsg__row_add(x, 1, pair, width);
    progsg__row_add(x, term.magnitude, pair + width, width);
}

/* Cross-attention along links, as in ProgSG's equation 3: what count rows x gain from the others.
 */
PROGSG__FN float *progsg__encode_exchange(const progsg__encoding *run,
                                          const progsg__exchange *exchange, const float *x,
                                          size_t count, const float *others, size_t other_count,
                                          progsg__links links) {
    size_t width = run->width;
    float *sums = progsg__encode_rows(run, count, width);
    float *queries = progsg__encode_linear(run, &exchange->query, x, count, PROGSG__NORMALISED);
    float *offers =
        progsg__encode_linear(run, &exchange->offer, others, other_count, PROGSG__NORMALISED);
    progsg__messages messages = {run->encoder->shape, sums, queries, width, count, offers,
                                 2 * width,           NULL};
    progsg__pass_messages(run->job, run->work.kernels, &messages, links);
    return progsg__encode_linear(run, &exchange->merge, progsg__row_rectify(sums, count * width),
                                 count, PROGSG__AS_IS);
}

/* Adds to each row's block what HARP's pragma MLPs make of it and its slots. */
PROGSG__FN void progsg__encode_pragmas(const progsg__encoding *run, float *blocks) {
    const progsg__pragma_layer *layer = &run->encoder->pragmas;
    progsg__mark mark = progsg__arena_mark(&run->job->scratch);
    size_t width = run->width, rows = run->rows, bytes = width * sizeof(float);
    float *normalised = progsg__encode_rows(run, rows, width);
    float *hidden = progsg__encode_rows(run, rows, PROGSG__ROW_SLOTS * width);
    progsg__normalise_rows(&run->work, normalised, blocks, rows, width);
    for (size_t slot = 0; slot < PROGSG__ROW_SLOTS; slot++) {
        float *inputs = progsg__encode_rows(run, rows, 2 * width);
        for (size_t row = 0; row < rows; row++) {
            memcpy(inputs + 2 * row * width, normalised + row * width, bytes);
            progsg__encode_term(run, inputs + (2 * row + 1) * width,
                                run->slots[row * PROGSG__ROW_SLOTS + slot]);
        }
        float *out = progsg__encode_linear(run, &layer->slots[slot], inputs, rows, PROGSG__AS_IS);
        for (size_t row = 0; row < rows; row++)
            memcpy(hidden + (row * PROGSG__ROW_SLOTS + slot) * width, out + row * width, bytes);
    }
    progsg__row_rectify(hidden, rows * PROGSG__ROW_SLOTS * width);
    float *merged = progsg__encode_linear(run, &layer->merge, hidden, rows, PROGSG__AS_IS);
    progsg__row_rectify(merged, rows * width);
    progsg__row_add(blocks, 1,
                    progsg__encode_linear(run, &layer->down, merged, rows, PROGSG__AS_IS),
                    rows * width);
    progsg__arena_rewind(&run->job->scratch, mark);
}

/* In place. */
PROGSG__FN void progsg__encode_softmax(float *scores, size_t count) {
    float top = -1e30f, total = 0;
    for (size_t n = 0; n < count; n++) top = PROGSG__MAX(top, scores[n]);
    for (size_t n = 0; n < count; n++) total += scores[n] = expf(scores[n] - top);
    for (size_t n = 0; n < count; n++) scores[n] /= total;
}

/* The mean of count rows, normalised, under the softmax of their products with gate, if any. */
PROGSG__FN const float *progsg__encode_pool(const progsg__encoding *run, const float *x,
                                            size_t count, const float *gate) {
    size_t width = run->width;
    float *mean = progsg__encode_rows(run, 1, width);
    progsg__mark mark = progsg__arena_mark(&run->job->scratch);
    float *normalised = progsg__encode_rows(run, count, width);
    float *shares = progsg__encode_rows(run, count, 1);
    progsg__normalise_rows(&run->work, normalised, x, count, width);
    for (size_t n = 0; gate && n < count; n++)
        shares[n] = progsg__row_dot(normalised + n * width, gate, width);
    progsg__encode_softmax(shares, count);
    for (size_t n = 0; n < count; n++)
        progsg__row_add(mean, shares[n], normalised + n * width, width);
    progsg__arena_rewind(&run->job->scratch, mark);
    return mean;
}

#endif
