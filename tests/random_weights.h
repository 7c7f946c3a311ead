/* Small seeded random weights for every variant under each setting of the two switches, and a
 * kernel for them. A checkpoint holds the tensors of all variants, and its metadata chooses. */
#ifndef RANDOM_WEIGHTS_H
#define RANDOM_WEIGHTS_H

#include "checkpoints.h"

enum { WIDTH = 16, CHUNK = 16, QUERIES = 3, COSTS = 5, OUTPUTS = COSTS + 2 };
enum { PRAGMAS = 1, DECODERS = 2 }; /* the switches */

static const char *const variants[] = {"gnn-dse",   "harp",   "source", "progsg-ca",
                                       "progsg-si", "progsg", "morph2", "morph3"};
enum { VARIANTS = PROGSG__COUNT(variants), FORMS = 4 * VARIANTS };

static const char small_source[] = "#pragma ACCEL kernel\n"
                                   "void total(int a[12][8], int c[12]) {\n"
                                   "#pragma ACCEL pipeline auto{PIPE}\n"
                                   "#pragma ACCEL tile factor=auto{TILE}\n"
                                   "    for (int i = 0; i < 12; i++)\n"
                                   "#pragma ACCEL parallel reduction=c factor=auto{PARA}\n"
                                   "        for (int j = 0; j < 8; j++) c[i] += a[i][j];\n"
                                   "}\n";

/* The names of features and words are those of a shipped blob that has them all. */
static inline const char *shipped_entry(const char *key) {
    static progsg__blob blob;
    if (!blob.job) {
        size_t size;
        const char *file = progsg__file_read(job, PAPER_WEIGHTS, &size);
        blob = progsg__blob_open(job, NULL, file, size);
    }
    return progsg__blob_text(&blob, key);
}

/* States a list of names, and returns their number. */
static inline size_t list(checkpoint *to, const char *key) {
    const char *names = shipped_entry(key);
    size_t count = 1;
    for (const char *at = names; *at; at++) count += at[0] == '\n' && at[1];
    state(to, key, names);
    return count;
}

static inline const char *named(const char *parent, const char *child) {
    char *name = PROGSG__KEEP(job, char, PROGSG__BLOB_NAME);
    snprintf(name, PROGSG__BLOB_NAME, "%s%s%s", parent, *parent ? "." : "", child);
    return name;
}

static inline progsg__tensor *add(checkpoint *to, const char *parent, const char *child,
                                  size_t rows, size_t columns) {
    progsg__tensor *added =
        PROGSG__APPEND(job, &job->scratch, progsg__tensor, to->tensors, to->tensor_count);
    added->name = named(parent, child);
    added->type = PROGSG__FLOAT16;
    added->rows = rows;
    added->columns = columns;
    fill(added, 0, (uint64_t)to->tensor_count);
    return added;
}

static inline void add_linear(checkpoint *to, const char *parent, const char *child, size_t rows,
                              size_t columns) {
    const char *name = named(parent, child);
    add(to, name, "weight", rows, columns);
    add(to, name, "bias", 1, rows);
}

static inline void add_transformer(checkpoint *to, const char *name) {
    add_linear(to, name, "project", 3 * WIDTH, WIDTH);
    add_linear(to, name, "merge", WIDTH, WIDTH);
    add_linear(to, name, "up", WIDTH, WIDTH);
    add_linear(to, name, "down", WIDTH, WIDTH);
}

static inline void add_graph_layer(checkpoint *to, const char *name) {
    add_linear(to, name, "project", 4 * WIDTH, WIDTH);
    add(to, name, "edges", list(to, "edge_kinds"), 2 * WIDTH);
}

static inline void add_encoders(checkpoint *to) {
    static const char *const exchanges[] = {"to_blocks", "to_chunks", "to_queries"};
    static const char *const slots[] = {"slots.0", "slots.1", "slots.2"};
    add(to, "encoder", "node_kinds", list(to, "node_kinds"), WIDTH);
    add(to, "encoder", "node_words", list(to, "node_words"), WIDTH);
    add(to, "encoder", "token_words", list(to, "token_words"), WIDTH);
    add(to, "encoder", "extra_words", list(to, "extra_words"), 2 * WIDTH);
    add(to, "encoder", "magnitude", 1, WIDTH);
    add(to, "encoder", "gates", 2, WIDTH);
    add(to, "encoder", "positions", CHUNK, WIDTH);
    add(to, "encoder", "queries", QUERIES, WIDTH);
    add_graph_layer(to, "encoder.graph.0");
    for (int i = 0; i < 2; i++) {
        const char *layer = i ? "encoder.joint.1" : "encoder.joint.0";
        add_graph_layer(to, named(layer, "graph"));
        add_transformer(to, named(layer, "source"));
        for (int e = 0; e < PROGSG__COUNT(exchanges); e++) {
            const char *name = named(layer, exchanges[e]);
            add_linear(to, name, "query", WIDTH, WIDTH);
            add_linear(to, name, "offer", 2 * WIDTH, WIDTH);
            add_linear(to, name, "merge", WIDTH, WIDTH);
        }
    }
    for (int i = 0; i < PROGSG__COUNT(slots); i++)
        add_linear(to, "encoder.pragmas", slots[i], WIDTH, 2 * WIDTH);
    add_linear(to, "encoder.pragmas", "merge", WIDTH, 3 * WIDTH);
    add_linear(to, "encoder.pragmas", "down", WIDTH, WIDTH);
}

static inline void add_top(checkpoint *to, int has_decoders) {
    size_t fixed = list(to, "fixed_features");
    add_linear(to, "", "fixed", has_decoders ? 3 * WIDTH : WIDTH, fixed);
    add_linear(to, "", "readout", OUTPUTS, WIDTH);
    fill(add(to, "", "bound", 1, 1), 0x46, 0);    /* 6 */
    fill(add(to, "", "interval", 1, 2), 0x38, 0); /* a half */
    if (has_decoders) {
        add_linear(to, "", "decoders.0", OUTPUTS * 32, 3 * WIDTH);
        add_linear(to, "", "decoders.1", OUTPUTS * 16, 32);
        fill(add(to, "", "typical", 1, COSTS), 0x47, 0); /* 7 */
        return;
    }
    add_linear(to, "", "context", WIDTH, 3 * WIDTH);
    add_linear(to, "", "input", WIDTH, list(to, "features"));
    add_transformer(to, "layers.0");
    add(to, "layers.0", "relations", list(to, "relations"), 1);
    fill(add(to, "", "seed_costs", 1, COSTS), 0x38, 0);
}

/* A form is a variant plus VARIANTS times its switches. */
static inline checkpoint random_weights(int form) {
    static const char *const sizes[][2] = {
        {"width", "16"},         {"hidden", "16"},        {"heads", "1"},
        {"layers", "1"},         {"encoder_width", "16"}, {"encoder_hidden", "16"},
        {"encoder_heads", "1"},  {"graph_layers", "1"},   {"joint_layers", "2"},
        {"chunk", "16"},         {"reach", "1"},          {"queries", "3"},
        {"decoder_width", "32"}, {"decoder_layers", "2"}, {"targets", "merlin-2021.1"}};
    checkpoint weights = {NULL, NULL, 0, 0};
    state(&weights, "rules_version", shipped_entry("rules_version"));
    for (int i = 0; i < PROGSG__COUNT(sizes); i++) state(&weights, sizes[i][0], sizes[i][1]);
    state(&weights, "variant", variants[form % VARIANTS]);
    state(&weights, "pragmas", form / VARIANTS & PRAGMAS ? "true" : "false");
    state(&weights, "decoders", form / VARIANTS & DECODERS ? "true" : "false");
    add_encoders(&weights);
    add_top(&weights, form / VARIANTS & DECODERS);
    return weights;
}

static inline int form_of(const char *variant, int switches) {
    int form = 0;
    while (strcmp(variants[form], variant) != 0) form++;
    return form + VARIANTS * switches;
}

/* Fills the points with designs of small_source. */
static inline void choose_small_points(void) {
    static const char *const pipelines[] = {"off", "NA", "flatten"};
    for (int i = 0; i < POINTS; i++) {
        char key[64];
        snprintf(key, sizeof key, "PIPE-%s.TILE-%d.PARA-%d", pipelines[i % 3], 1 + i / 12,
                 1 << i % 4);
        CHECK(progsg_point_parse(space, key, points + i * progsg_point_size(space), NULL));
    }
}

#endif
