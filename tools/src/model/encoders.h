/* The kernel stage: a graph and its tokens in; out, for each row of the design stage, its block
 * node's embedding, the graph summary and the source summary.
 *
 * Graph layers come first, and their summary opens every chunk of tokens. Then each joint layer
 * runs a transformer on the chunks, lets block nodes and summary tokens exchange messages, and
 * runs a graph layer. Nodes are plain rows of floats; chunks stand side by side in the lanes.
 * Time and memory are linear in the graph. tools/train/encoders.py is the same in PyTorch. */
#ifndef PROGSG__ENCODERS_H
#define PROGSG__ENCODERS_H

#include "../graph/cdfg.h"
#include "../nn/messages.h"

enum { PROGSG__MAX_LAYERS = 64, PROGSG__MAX_CHUNK = 512 };

typedef struct progsg__graph_layer {
    progsg__matrix project; /* to a query, a key, a value and a skip */
    const float *edges;     /* [kind][direction][width] */
} progsg__graph_layer;

typedef struct progsg__exchange {
    progsg__matrix query, offer, merge;
} progsg__exchange;

typedef struct progsg__joint_layer {
    progsg__transformer source;
    progsg__exchange to_blocks, to_chunks;
    progsg__graph_layer graph;
} progsg__joint_layer;

typedef struct progsg__encoder {
    progsg__shape shape;
    size_t graph_count, joint_count;
    size_t chunk; /* tokens, the summary among them */
    size_t reach; /* a block exchanges with the chunks at most this far from its own */
    const float *node_kinds, *node_words, *magnitude, *token_words, *positions, *gates;
    progsg__graph_layer *graph;
    progsg__joint_layer *joint;
} progsg__encoder;

/* ---- Loading ---- */

#define PROGSG__BIND(blob, key, names) progsg__bind_names(blob, key, names, PROGSG__COUNT(names))

static progsg__graph_layer progsg__graph_layer_load(const progsg__blob *blob,
                                                    progsg__tensor_name name, size_t width,
                                                    const progsg__binding *kinds) {
    progsg__graph_layer layer;
    layer.project = progsg__load_matrix(blob, name.text, "project", 4 * width, width, NULL);
    layer.edges = progsg__load_named_table(blob, name.text, "edges", kinds, 2 * width);
    return layer;
}

static progsg__exchange progsg__exchange_load(const progsg__blob *blob, progsg__tensor_name name,
                                              size_t width) {
    progsg__exchange exchange;
    exchange.query = progsg__load_matrix(blob, name.text, "query", width, width, NULL);
    exchange.offer = progsg__load_matrix(blob, name.text, "offer", 2 * width, width, NULL);
    exchange.merge = progsg__load_matrix(blob, name.text, "merge", width, width, NULL);
    return exchange;
}

static void progsg__encoder_load_layers(progsg__encoder *encoder, const progsg__blob *blob) {
    size_t width = encoder->shape.width;
    progsg__binding kinds = PROGSG__BIND(blob, "edge_kinds", progsg__edge_kind_names);
    const float *no_biases = PROGSG__KEEP(blob->job, float, encoder->shape.heads);
    encoder->graph = PROGSG__KEEP(blob->job, progsg__graph_layer, encoder->graph_count);
    encoder->joint = PROGSG__KEEP(blob->job, progsg__joint_layer, encoder->joint_count);
    for (int i = 0; i < (int)encoder->graph_count; i++)
        encoder->graph[i] =
            progsg__graph_layer_load(blob, progsg__name_in("encoder", "graph", i), width, &kinds);
    for (int i = 0; i < (int)encoder->joint_count; i++) {
        progsg__joint_layer *layer = &encoder->joint[i];
        progsg__tensor_name name = progsg__name_in("encoder", "joint", i);
        progsg__tensor_name source = progsg__name_in(name.text, "source", -1);
        layer->source = progsg__load_transformer(blob, source.text, encoder->shape, no_biases);
        layer->to_blocks =
            progsg__exchange_load(blob, progsg__name_in(name.text, "to_blocks", -1), width);
        layer->to_chunks =
            progsg__exchange_load(blob, progsg__name_in(name.text, "to_chunks", -1), width);
        layer->graph =
            progsg__graph_layer_load(blob, progsg__name_in(name.text, "graph", -1), width, &kinds);
    }
}

PROGSG__FN const progsg__encoder *progsg__encoder_load(const progsg__blob *blob) {
    progsg__encoder *encoder = PROGSG__KEEP(blob->job, progsg__encoder, 1);
    encoder->shape = progsg__load_shape(blob, "encoder_width", "encoder_hidden", "encoder_heads");
    encoder->graph_count = progsg__blob_number(blob, "graph_layers", PROGSG__MAX_LAYERS);
    encoder->joint_count = progsg__blob_number(blob, "joint_layers", PROGSG__MAX_LAYERS);
    encoder->chunk = progsg__blob_number(blob, "chunk", PROGSG__MAX_CHUNK);
    encoder->reach = progsg__blob_number(blob, "reach", 1024);
    if (encoder->chunk < 2) PROGSG__BLOB_FAIL(blob, "the weights blob's 'chunk' holds no token");
    size_t width = encoder->shape.width;
    progsg__binding kinds = PROGSG__BIND(blob, "node_kinds", progsg__node_kind_names);
    progsg__binding nodes = PROGSG__BIND(blob, "node_words", progsg__node_words);
    progsg__binding tokens = PROGSG__BIND(blob, "token_words", progsg__token_words);
    encoder->node_kinds = progsg__load_named_table(blob, "encoder", "node_kinds", &kinds, width);
    encoder->node_words = progsg__load_named_table(blob, "encoder", "node_words", &nodes, width);
    encoder->token_words = progsg__load_named_table(blob, "encoder", "token_words", &tokens, width);
    encoder->magnitude = progsg__load_table(blob, "encoder", "magnitude", 1, width);
    encoder->positions = progsg__load_table(blob, "encoder", "positions", encoder->chunk, width);
    encoder->gates = progsg__load_table(blob, "encoder", "gates", 2, width);
    progsg__encoder_load_layers(encoder, blob);
    return encoder;
}

/* ---- Running ---- */

typedef struct progsg__encoding {
    progsg__job *job;
    const progsg__encoder *encoder;
    const progsg__graph *graph;
    progsg__workspace work;
    size_t width, rows, node_count, chunk_count;
    float *nodes;
    float *known;  /* jumping knowledge: each node's maximum over the layers so far */
    float *chunks; /* [chunk / lanes][position][width][lane] */
    float *summaries;
    progsg__links edges, to_blocks, to_chunks, positions;
} progsg__encoding;

static float *progsg__encode_rows(const progsg__encoding *run, size_t count, size_t width) {
    return (float *)progsg__push(run->job, &run->job->scratch, count, width * sizeof(float));
}

static float *progsg__encode_linear(const progsg__encoding *run, const progsg__matrix *matrix,
                                    const float *x, size_t count, progsg__intake intake) {
    float *out = progsg__encode_rows(run, count, matrix->rows);
    progsg__linear_rows(&run->work, out, matrix, x, count, intake);
    return out;
}

/* The first float of one token; the others follow a lane count apart. */
static float *progsg__encode_token(const progsg__encoding *run, size_t chunk, size_t position) {
    size_t lanes = run->work.kernels->lanes;
    return run->chunks + (chunk / lanes * run->encoder->chunk + position) * run->width * lanes +
           chunk % lanes;
}

static void progsg__encode_links(progsg__encoding *run) {
    progsg__job *job = run->job;
    const progsg__graph *graph = run->graph;
    int32_t chunk = (int32_t)run->encoder->chunk, reach = (int32_t)run->encoder->reach;
    for (const progsg__edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        progsg__links_add(job, &run->edges, edge->to, edge->from, 2 * (int32_t)edge->kind);
        progsg__links_add(job, &run->edges, edge->from, edge->to, 2 * (int32_t)edge->kind + 1);
    }
    for (int32_t block = 0; block < (int32_t)run->rows; block++) {
        int32_t home = PROGSG__MAX(graph->nodes[block].token, 0) / (chunk - 1);
        int32_t last = PROGSG__MIN(home + reach, (int32_t)run->chunk_count - 1);
        for (int32_t nearby = PROGSG__MAX(home - reach, 0); nearby <= last; nearby++) {
            progsg__links_add(job, &run->to_blocks, block, nearby, 0);
            progsg__links_add(job, &run->to_chunks, nearby, block, 0);
        }
    }
    for (int32_t i = 0; i < chunk * chunk; i++)
        progsg__links_add(job, &run->positions, i / chunk, i % chunk, 0);
}

static void progsg__encode_nodes(progsg__encoding *run) {
    const progsg__encoder *encoder = run->encoder;
    size_t width = run->width;
    run->nodes = progsg__encode_rows(run, run->node_count, width);
    run->known = progsg__encode_rows(run, run->node_count, width);
    for (size_t n = 0; n < run->node_count; n++) {
        const progsg__node *node = &run->graph->nodes[n];
        float *x = run->nodes + n * width;
        progsg__row_add(x, 1, encoder->node_kinds + (size_t)node->kind * width, width);
        progsg__row_add(x, 1, encoder->node_words + (size_t)node->word * width, width);
        progsg__row_add(x, node->magnitude, encoder->magnitude, width);
    }
    memcpy(run->known, run->nodes, run->node_count * width * sizeof(float));
}

/* The last chunk is filled up with tokens that have a position and no word. */
static void progsg__encode_chunks(progsg__encoding *run, const float *graph_summary) {
    const progsg__encoder *encoder = run->encoder;
    size_t width = run->width, lanes = run->work.kernels->lanes, next = 0;
    size_t groups = (run->chunk_count + lanes - 1) / lanes;
    float *x = progsg__encode_rows(run, 1, width);
    run->chunks =
        progsg__push_vectors(run->job, &run->job->scratch, groups * encoder->chunk, width * lanes);
    run->summaries = progsg__encode_rows(run, run->chunk_count, width);
    for (size_t chunk = 0; chunk < run->chunk_count; chunk++) {
        for (size_t position = 0; position < encoder->chunk; position++) {
            memcpy(x, encoder->positions + position * width, width * sizeof *x);
            if (position == 0)
                progsg__row_add(x, 1, graph_summary, width);
            else if (next < (size_t)run->graph->token_count)
                progsg__row_add(
                    x, 1, encoder->token_words + (size_t)run->graph->tokens[next++] * width, width);
            progsg__lane_put(progsg__encode_token(run, chunk, position), lanes, x, width);
        }
    }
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
    for (size_t n = 0; n < count; n++) {
        const float *sum = messages.sums + n * 4 * width;
        float *x = run->nodes + n * width, *known = run->known + n * width;
        for (size_t i = 0; i < width; i++) {
            x[i] += PROGSG__MAX(sum[i], 0.0f);
            known[i] = PROGSG__MAX(known[i], x[i]);
        }
    }
    progsg__arena_rewind(&run->job->scratch, mark);
}

/* One direction of ProgSG's equation 3: what count rows x gain from the others. */
static float *progsg__encode_exchange(const progsg__encoding *run, const progsg__exchange *exchange,
                                      const float *x, size_t count, const float *others,
                                      size_t other_count, progsg__links links) {
    size_t width = run->width;
    float *sums = progsg__encode_rows(run, count, width);
    float *queries = progsg__encode_linear(run, &exchange->query, x, count, PROGSG__NORMALISED);
    float *offers =
        progsg__encode_linear(run, &exchange->offer, others, other_count, PROGSG__NORMALISED);
    progsg__messages messages = {run->encoder->shape, sums, queries, width, count, offers,
                                 2 * width,           NULL};
    progsg__pass_messages(run->job, run->work.kernels, &messages, links);
    for (size_t i = 0; i < count * width; i++) sums[i] = PROGSG__MAX(sums[i], 0.0f);
    return progsg__encode_linear(run, &exchange->merge, sums, count, PROGSG__AS_IS);
}

/* Nothing reads the last layer's tokens but for the summaries, so it computes only those. */
static void progsg__encode_joint_layer(progsg__encoding *run, const progsg__joint_layer *layer,
                                       int is_last) {
    size_t width = run->width, lanes = run->work.kernels->lanes, length = run->encoder->chunk;
    size_t rows = run->rows, chunks = run->chunk_count;
    progsg__links links = run->positions;
    if (is_last) links.count = (int32_t)length;
    for (size_t chunk = 0; chunk < chunks; chunk += lanes)
        progsg__transform(&run->work, &layer->source, progsg__encode_token(run, chunk, 0), length,
                          links);
    for (size_t chunk = 0; chunk < chunks; chunk++)
        progsg__lane_get(run->summaries + chunk * width, progsg__encode_token(run, chunk, 0), lanes,
                         width);

    progsg__mark mark = progsg__arena_mark(&run->job->scratch);
    const float *for_blocks = progsg__encode_exchange(run, &layer->to_blocks, run->nodes, rows,
                                                      run->summaries, chunks, run->to_blocks);
    const float *for_chunks = progsg__encode_exchange(run, &layer->to_chunks, run->summaries,
                                                      chunks, run->nodes, rows, run->to_chunks);
    progsg__row_add(run->nodes, 1, for_blocks, rows * width);
    progsg__row_add(run->summaries, 1, for_chunks, chunks * width);
    progsg__arena_rewind(&run->job->scratch, mark);

    for (size_t chunk = 0; chunk < chunks; chunk++)
        progsg__lane_put(progsg__encode_token(run, chunk, 0), lanes, run->summaries + chunk * width,
                         width);
    progsg__encode_graph_layer(run, &layer->graph);
}

/* The mean of count rows, normalised, under the softmax of their products with gate, if any. */
static const float *progsg__encode_pool(const progsg__encoding *run, const float *x, size_t count,
                                        const float *gate) {
    size_t width = run->width;
    float *mean = progsg__encode_rows(run, 1, width), top = -1e30f, total = 0;
    progsg__mark mark = progsg__arena_mark(&run->job->scratch);
    float *normalised = progsg__encode_rows(run, count, width);
    float *scores = progsg__encode_rows(run, count, 1);
    progsg__normalise_rows(&run->work, normalised, x, count, width);
    for (size_t n = 0; n < count; n++) {
        if (gate) scores[n] = progsg__row_dot(normalised + n * width, gate, width);
        top = PROGSG__MAX(top, scores[n]);
    }
    for (size_t n = 0; n < count; n++) total += scores[n] = expf(scores[n] - top);
    for (size_t n = 0; n < count; n++)
        progsg__row_add(mean, scores[n] / total, normalised + n * width, width);
    progsg__arena_rewind(&run->job->scratch, mark);
    return mean;
}

/* Returns [rows][3 * width], in the job's scratch. */
PROGSG__FN const float *progsg__encode(progsg__job *job, const progsg__kernels *kernels,
                                       const progsg__encoder *encoder, const progsg__graph *graph,
                                       size_t rows) {
    progsg__encoding run;
    size_t width = encoder->shape.width, content = encoder->chunk - 1,
           bytes = width * sizeof(float);
    memset(&run, 0, sizeof run);
    run.job = job;
    run.encoder = encoder;
    run.graph = graph;
    run.work = progsg__workspace_make(job, &job->scratch, kernels, encoder->shape, encoder->chunk,
                                      4 * width);
    run.width = width;
    run.rows = rows;
    run.node_count = (size_t)graph->node_count;
    run.chunk_count = ((size_t)PROGSG__MAX(graph->token_count, 1) + content - 1) / content;
    progsg__encode_links(&run);

    progsg__encode_nodes(&run);
    for (size_t i = 0; i < encoder->graph_count; i++)
        progsg__encode_graph_layer(&run, &encoder->graph[i]);
    progsg__encode_chunks(&run,
                          progsg__encode_pool(&run, run.known, run.node_count, encoder->gates));
    for (size_t i = 0; i < encoder->joint_count; i++)
        progsg__encode_joint_layer(&run, &encoder->joint[i], i + 1 == encoder->joint_count);

    const float *of_graph =
        progsg__encode_pool(&run, run.known, run.node_count, encoder->gates + width);
    const float *of_source = progsg__encode_pool(&run, run.summaries, run.chunk_count, NULL);
    float *out = progsg__encode_rows(&run, rows, 3 * width);
    progsg__normalise_rows(&run.work, run.known, run.known, rows, width);
    for (size_t row = 0; row < rows; row++) {
        memcpy(out + 3 * row * width, run.known + row * width, bytes);
        memcpy(out + (3 * row + 1) * width, of_graph, bytes);
        memcpy(out + (3 * row + 2) * width, of_source, bytes);
    }
    return out;
}

#endif
