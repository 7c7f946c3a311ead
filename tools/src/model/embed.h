/* progsg_embed: a design in; out, what the network makes of it inside. The encoders run again,
 * this time for every token. */
#ifndef PROGSG__EMBED_H
#define PROGSG__EMBED_H

#include "estimator.h"

typedef struct progsg__embedded {
    progsg_embeddings shown; /* first, so that the caller's pointer leads back here */
    progsg__arena arena;
} progsg__embedded;

typedef struct progsg__embed_call {
    progsg_estimator *estimator;
    const int32_t *point;
    progsg__embedded *result;
} progsg__embed_call;

static const float *progsg__embed_keep(progsg__job *job, const float *values, size_t count) {
    return (const float *)memcpy(PROGSG__KEEP(job, float, count), values, count * sizeof *values);
}

static const float *progsg__embed_nodes(const progsg__encoding *run) {
    size_t skipped = run->first_node * run->width;
    float *nodes = PROGSG__KEEP(run->job, float, run->node_count * run->width);
    progsg__normalise_rows(&run->work, nodes + skipped, run->known + skipped,
                           run->node_count - run->first_node, run->width);
    return nodes;
}

/* The line of each of the source's own tokens: that of its first node, or of the token before. */
static const int32_t *progsg__embed_lines(progsg__job *job, const progsg__graph *graph) {
    int32_t *lines = PROGSG__TEMP(job, int32_t, graph->token_count);
    for (int32_t n = graph->node_count - 1; n >= 0; n--)
        lines[graph->nodes[n].token] = graph->nodes[n].line;
    for (int32_t i = 0; i < graph->token_count; i++)
        if (!lines[i]) lines[i] = i ? lines[i - 1] : graph->nodes[0].line;
    return lines;
}

/* A slot has the line of the token after it, and the caption has none. */
static void progsg__embed_tokens(const progsg__encoding *run, progsg_embeddings *shown) {
    const progsg__graph *graph = run->kernel->graph;
    const int32_t *lines = progsg__embed_lines(run->job, graph);
    size_t content = run->encoder->chunk - 1, room = run->chunk_count * content, count = 0;
    progsg_token *tokens = PROGSG__KEEP(run->job, progsg_token, room);
    float *states = PROGSG__KEEP(run->job, float, room * run->width);
    int32_t own = 0;
    for (size_t i = 0; i < room; i++) {
        progsg__term term = run->terms[i];
        if (term.word == PROGSG__BLANK) continue;
        progsg_token *token = &tokens[count];
        token->line = own < graph->token_count ? lines[own] : 0;
        own += term.word < PROGSG__BLANK;
        token->word = term.word < PROGSG__BLANK
                          ? progsg__token_words[term.word]
                          : progsg__extra_words[term.word - PROGSG__FIRST_EXTRA];
        token->number = floor(exp2(4.0 * term.magnitude) + 0.5);
        token->attention = run->attention[i];
        token->embedding = states + count * run->width;
        progsg__chunk_get(run, states + count++ * run->width, i / content,
                          run->length - content + i % content, 1);
    }
    progsg__normalise_rows(&run->work, states, states, count, run->width);
    shown->tokens = tokens;
    shown->token_count = (int)count;
}

/* The mean of the design stage's last states, normalised, for the design in the first lane. */
static const float *progsg__embed_stage(progsg__job *job, const progsg_estimator *estimator) {
    const progsg__lanes *lanes = &estimator->workers->lanes;
    size_t width = estimator->model->stage.shape.width, rows = estimator->rows;
    float *states = PROGSG__TEMP(job, float, rows *width), *mean = PROGSG__KEEP(job, float, width);
    progsg__lane_get(states, lanes->states, estimator->lanes, rows * width);
    progsg__normalise_rows(&lanes->work, states, states, rows, width);
    for (size_t row = 0; row < rows; row++)
        progsg__row_add(mean, 1 / (float)rows, states + row * width, width);
    return mean;
}

static void progsg__embed_encoders(progsg__job *job, const progsg_estimator *estimator,
                                   progsg_embeddings *shown) {
    const progsg_model *model = estimator->model;
    const progsg__reader *reader = estimator->workers->reader;
    progsg__encoding run =
        progsg__encoding_begin(job, model->kernels, model->encoder, estimator->space->kernel,
                               reader && !reader->encoded ? reader->slots : NULL);
    run.wants_tokens = 1;
    const float *encoded = progsg__encode(&run);
    shown->width = (int)run.width;
    if (run.known) {
        shown->graph = progsg__embed_keep(job, encoded + run.width, run.width);
        shown->nodes = progsg__embed_nodes(&run);
        shown->node_count = (int)run.node_count;
    }
    if (run.chunks) {
        shown->source = progsg__embed_keep(job, encoded + 2 * run.width, run.width);
        progsg__embed_tokens(&run, shown);
    }
    if (!reader || !model->decoders) return;
    shown->design_width = 3 * shown->width;
    shown->design =
        progsg__embed_keep(job, progsg__reader_pool(reader, &run, encoded), 3 * run.width);
}

static void progsg__embed_run(progsg__job *job, void *context) {
    progsg__embed_call *call = (progsg__embed_call *)context;
    const progsg_estimator *estimator = call->estimator;
    progsg_estimate estimate;
    call->result = PROGSG__KEEP(job, progsg__embedded, 1);
    progsg_embeddings *shown = &call->result->shown;
    progsg__worker_score(estimator, estimator->workers, call->point, 0, 1, &estimate);
    if (estimator->model->encoder) progsg__embed_encoders(job, estimator, shown);
    if (estimator->model->decoders) return;
    shown->design_width = (int)estimator->model->stage.shape.width;
    shown->design = progsg__embed_stage(job, estimator);
}

PROGSG_API progsg_embeddings *progsg_embed(progsg_estimator *estimator, const int32_t *point,
                                           progsg_error *error) {
    const progsg__arena *heap = &estimator->space->arena;
    progsg__embed_call call = {estimator, point, NULL};
    progsg__arena kept;
    if (!progsg__job_run(&heap->allocator, heap->limit, progsg__embed_run, &call, &kept, error))
        return NULL;
    call.result->arena = kept;
    return &call.result->shown;
}

PROGSG_API void progsg_embeddings_free(progsg_embeddings *embeddings) {
    if (embeddings) progsg__arena_free(((progsg__embedded *)embeddings)->arena);
}

#endif
