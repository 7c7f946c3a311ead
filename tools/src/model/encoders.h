/* The kernel stage of every variant: a graph and its tokens in; out, for each row of the design
 * stage, its block node's embedding, the graph summary and the source summary.
 *
 * Graph layers come first. Then each joint layer runs a transformer on the chunks of tokens, lets
 * block nodes and summary tokens exchange messages, and runs a graph layer, as far as the variant
 * has these. MORPH finishes the graph before its queries read it. Time and memory are linear in the
 * graph, and what is allocated does not depend on the pragmas. tools/train/networks/encoders.py is
 * the same in PyTorch. */
#ifndef PROGSG__ENCODERS_H
#define PROGSG__ENCODERS_H

#include "chunks.h"

/* ---- The graph ---- */

static void progsg__encode_edges(progsg__encoding *run) {
    const progsg__graph *graph = run->kernel->graph;
    for (const progsg__edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        if ((size_t)PROGSG__MIN(edge->from, edge->to) < run->first_node) continue;
        progsg__links_add(run->job, &run->edges, edge->to, edge->from, 2 * (int32_t)edge->kind);
        progsg__links_add(run->job, &run->edges, edge->from, edge->to, 2 * (int32_t)edge->kind + 1);
    }
}

static void progsg__encode_nodes(progsg__encoding *run) {
    const progsg__encoder *encoder = run->encoder;
    size_t width = run->width;
    run->nodes = progsg__encode_rows(run, run->node_count, width);
    run->known = progsg__encode_rows(run, run->node_count, width);
    for (size_t n = 0; n < run->node_count; n++) {
        const progsg__node *node = &run->kernel->graph->nodes[n];
        float *x = run->nodes + n * width;
        progsg__row_add(x, 1, encoder->node_kinds + (size_t)node->kind * width, width);
        progsg__row_add(x, 1, encoder->node_words + (size_t)node->word * width, width);
        progsg__row_add(x, node->magnitude, encoder->magnitude, width);
    }
    const int32_t *homes = run->slots ? progsg__slot_nodes(run->job, run->kernel->facts) : NULL;
    for (size_t i = 0; homes && i < run->rows * PROGSG__ROW_SLOTS; i++)
        progsg__encode_term(run, run->nodes + (size_t)homes[i] * width, run->slots[i]);
    memcpy(run->known, run->nodes, run->node_count * width * sizeof(float));
}

/* TransformerConv, as a residual. The messages gather on top of the skip. */
static void progsg__encode_graph_layer(progsg__encoding *run, const progsg__graph_layer *layer) {
    progsg__mark mark = progsg__arena_mark(&run->job->scratch);
    size_t width = run->width, count = run->node_count;
    float *parts =
        progsg__encode_linear(run, &layer->project, run->nodes, count, PROGSG__NORMALISED);
    progsg__messages messages = {
        run->encoder->shape, parts + 3 * width, parts,       4 * width, count,
        parts + width,       4 * width,         layer->edges};
    progsg__pass_messages(run->job, run->work.kernels, &messages, run->edges);
    for (size_t n = 0; n < count; n++)
        progsg__row_add(run->nodes + n * width, 1,
                        progsg__row_rectify(messages.sums + n * 4 * width, width), width);
    progsg__row_raise(run->known, run->nodes, count * width);
    progsg__arena_rewind(&run->job->scratch, mark);
}

/* The first graph layers, and the pragma MLPs. Without block nodes, those of arrays stay, as the
 * variables that loads and stores name. */
static void progsg__encode_graph_start(progsg__encoding *run) {
    const progsg__encoder *encoder = run->encoder;
    int has_blocks = (encoder->parts & PROGSG__WITH_BLOCKS) != 0;
    run->node_count = (size_t)run->kernel->graph->node_count;
    run->first_node = has_blocks ? 0 : (size_t)run->kernel->facts->region_count;
    progsg__encode_edges(run);
    progsg__encode_nodes(run);
    for (size_t i = 0; i < encoder->graph_count; i++)
        progsg__encode_graph_layer(run, &encoder->graph[i]);
    if (!run->slots || !has_blocks) return;
    progsg__encode_pragmas(run, run->nodes);
    progsg__row_raise(run->known, run->nodes, run->rows * run->width);
}

static const float *progsg__encode_graph_summary(const progsg__encoding *run, size_t gate) {
    return progsg__encode_pool(run, run->known + run->first_node * run->width,
                               run->node_count - run->first_node,
                               run->encoder->gates + gate * run->width);
}

/* ---- Where graph and text meet ---- */

static void progsg__encode_pairs(progsg__encoding *run) {
    int32_t content = (int32_t)run->encoder->chunk - 1, reach = (int32_t)run->encoder->reach;
    for (int32_t block = 0; block < (int32_t)run->rows; block++) {
        int32_t token =
            run->slot_places ? run->slot_places[block] : run->kernel->graph->nodes[block].token;
        int32_t home = token / content;
        int32_t last = PROGSG__MIN(home + reach, (int32_t)run->chunk_count - 1);
        for (int32_t nearby = PROGSG__MAX(home - reach, 0); nearby <= last; nearby++) {
            progsg__links_add(run->job, &run->to_blocks, block, nearby, 0);
            progsg__links_add(run->job, &run->to_chunks, nearby, block, 0);
        }
    }
}

static void progsg__encode_trade(progsg__encoding *run, const progsg__joint_layer *layer) {
    progsg__mark mark = progsg__arena_mark(&run->job->scratch);
    size_t width = run->width, rows = run->rows, chunks = run->chunk_count;
    const float *for_blocks = progsg__encode_exchange(run, &layer->to_blocks, run->nodes, rows,
                                                      run->summaries, chunks, run->to_blocks);
    const float *for_chunks = progsg__encode_exchange(run, &layer->to_chunks, run->summaries,
                                                      chunks, run->nodes, rows, run->to_chunks);
    progsg__row_add(run->nodes, 1, for_blocks, rows * width);
    progsg__row_add(run->summaries, 1, for_chunks, chunks * width);
    for (size_t chunk = 0; chunk < chunks; chunk++)
        progsg__chunk_put(run, run->summaries + chunk * width, chunk, 0, 1);
    progsg__arena_rewind(&run->job->scratch, mark);
}

/* MORPH's transformer: in every other layer, the queries first attend to all nodes. */
static void progsg__encode_queries(progsg__encoding *run) {
    const progsg__encoder *encoder = run->encoder;
    size_t count = encoder->query_count;
    run->queries = progsg__encode_rows(run, count, run->width);
    memcpy(run->queries, encoder->queries, count * run->width * sizeof(float));
    progsg__chunks_start(run, NULL);
    for (int32_t query = 0; query < (int32_t)count; query++)
        for (int32_t node = 0; node < (int32_t)run->node_count; node++)
            progsg__links_add(run->job, &run->to_queries, query, node, 0);
    for (size_t i = 0; i < encoder->joint_count; i++) {
        progsg__mark mark = progsg__arena_mark(&run->job->scratch);
        if (i % 2 == 0) {
            const float *gain =
                progsg__encode_exchange(run, &encoder->joint[i].to_queries, run->queries, count,
                                        run->known, run->node_count, run->to_queries);
            progsg__row_add(run->queries, 1, gain, count * run->width);
        }
        progsg__chunks_transform_with_queries(run, i);
        progsg__arena_rewind(&run->job->scratch, mark);
    }
}

/* ---- The whole ---- */

static void progsg__encode_layers(progsg__encoding *run) {
    const progsg__encoder *encoder = run->encoder;
    unsigned parts = encoder->parts;
    int is_joint = (parts & PROGSG__WITH_SOURCE) && !encoder->queries;
    if (parts & PROGSG__WITH_GRAPH) progsg__encode_graph_start(run);
    if (is_joint)
        progsg__chunks_start(
            run, parts & PROGSG__WITH_SUMMARY ? progsg__encode_graph_summary(run, 0) : NULL);
    if (parts & PROGSG__WITH_EXCHANGE) progsg__encode_pairs(run);
    for (size_t i = 0; i < encoder->joint_count; i++) {
        if (is_joint) progsg__chunks_transform(run, i);
        if (parts & PROGSG__WITH_EXCHANGE) progsg__encode_trade(run, &encoder->joint[i]);
        if (parts & PROGSG__WITH_GRAPH) progsg__encode_graph_layer(run, &encoder->joint[i].graph);
    }
    if (encoder->queries) progsg__encode_queries(run);
}

/* Returns [rows][3 * width], in the job's scratch. A part that the variant lacks is zero. */
PROGSG__FN const float *progsg__encode(progsg__encoding *run) {
    size_t width = run->width, rows = run->rows, bytes = width * sizeof(float);
    float *blocks = progsg__encode_rows(run, rows, width);
    const float *of_graph = progsg__encode_rows(run, 1, width), *of_source = of_graph;
    progsg__encode_layers(run);
    if (run->queries)
        of_graph = progsg__encode_pool(run, run->queries, run->encoder->query_count, NULL);
    else if (run->known)
        of_graph = progsg__encode_graph_summary(run, 1);
    if (run->chunks) of_source = progsg__encode_pool(run, run->summaries, run->chunk_count, NULL);
    /* A region's head stands in for a block node that is left out. */
    for (size_t row = 0; run->known && row < rows; row++)
        memcpy(blocks + row * width,
               run->known + (row < run->first_node ? rows + row : row) * width, bytes);
    progsg__normalise_rows(&run->work, blocks, blocks, rows, width);
    float *out = progsg__encode_rows(run, rows, 3 * width);
    for (size_t row = 0; row < rows; row++) {
        memcpy(out + 3 * row * width, blocks + row * width, bytes);
        memcpy(out + (3 * row + 1) * width, of_graph, bytes);
        memcpy(out + (3 * row + 2) * width, of_source, bytes);
    }
    return out;
}

#endif
