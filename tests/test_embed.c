/* What the encoders of each variant read, and what progsg_embed gives of it. */
#include "handles.h"
#include "random_weights.h"

/* The words of the tokens on one line of the source, or in the caption. */
static const char *words_on(const progsg_embeddings *seen, int line) {
    progsg__writer out = progsg__writer_make(PROGSG__TEMP(job, char, 1024), 1024);
    for (const progsg_token *token = seen->tokens; token < seen->tokens + seen->token_count;
         token++)
        if (token->line == line)
            progsg__write(&out, token->number > 1 ? "%s=%.0f " : "%s ", token->word, token->number);
    return out.data;
}

static progsg_embeddings *embedded(progsg_model *model, const progsg_space *of, const char *key) {
    int32_t point[MOST_PARAMETERS];
    progsg_estimator *estimator = progsg_estimator_create(model, of, NULL, &job->error);
    if (!estimator || !progsg_point_parse(of, key, point, &job->error)) progsg__job_raise(job);
    progsg_embeddings *seen = progsg_embed(estimator, point, NULL);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
    return seen;
}

static void tokens_and_captions_hold_the_pragma_values(void) {
    progsg_embeddings *seen = embedded(loaded(random_weights(form_of("morph3", PRAGMAS)), as_float),
                                       space, "PIPE-flatten.TILE-3.PARA-4");
    CHECK_CONTAINS(words_on(seen, 5), "pipeline.flatten no_parallel tile=3 for i0 = n00 ;");
    CHECK_CONTAINS(words_on(seen, 7), "no_pipeline parallel.reduction=4 no_tile for i1 = n00 ;");
    CHECK_CONTAINS(words_on(seen, 0), " loop=12 pipeline.flatten no_parallel tile=3 operations=");
    CHECK_CONTAINS(words_on(seen, 0),
                   " loop=8 no_pipeline parallel.reduction=4 no_tile reduction ");
    CHECK_CONTAINS(words_on(seen, 0), " accesses=3 end end end port=96 no_partition ");
    progsg_embeddings_free(seen);
}

static void vitis_directives_have_words(void) {
    static const char text[] = "static void step(float t[4][6], int n) {\n"
                               "#pragma HLS inline off\n"
                               "    for (int j = 1; j < n; j++) {\n"
                               "#pragma HLS pipeline II=2\n"
                               "        t[0][j] = t[0][j - 1] / 3;\n"
                               "    }\n"
                               "}\n"
                               "void top(float a[6], float b[6]) {\n"
                               "#pragma HLS dataflow\n"
                               "#pragma HLS interface m_axi port=a\n"
                               "#pragma HLS interface ap_fifo port=b\n"
                               "    float t[4][6];\n"
                               "#pragma HLS array_partition variable=t complete dim=1\n"
                               "#pragma HLS array_partition variable=t cyclic factor=2 dim=2\n"
                               "    for (int i = 0; i < 6; i++) {\n"
                               "#pragma HLS unroll\n"
                               "        t[0][i] = a[i];\n"
                               "    }\n"
                               "    for (int i = 0; i < 6; i++) {\n"
                               "#pragma HLS loop_flatten off\n"
                               "        step(t, i);\n"
                               "        b[i] = t[0][i];\n"
                               "    }\n"
                               "}\n";
    static const char *const phrases[] = {
        "kernel dataflow ",
        "loop=6 no_pipeline parallel=6 no_tile ",
        " loop_flatten.off ",
        "call no_pipeline inline.off ",
        " pipeline=2 no_parallel no_tile varying",
        " recurrence ",
        "local=24 cyclic=2 outer.complete=4 no_interface bits=32 ",
        " m_axi ",
        " fifo "};
    checkpoint weights = random_weights(form_of("morph3", PRAGMAS));
    state(&weights, "targets", "vitis-2021.1");
    progsg_kernel *other = progsg_parse(text, sizeof text - 1, NULL, &job->error);
    progsg_space *choices = other ? progsg_space_create(other, NULL, &job->error) : NULL;
    if (!choices) progsg__job_raise(job);
    progsg_embeddings *seen = embedded(loaded(weights, as_float), choices, "");
    for (int i = 0; i < PROGSG__COUNT(phrases); i++) CHECK_CONTAINS(words_on(seen, 0), phrases[i]);
    progsg_embeddings_free(seen);
    progsg_space_free(choices);
    progsg_kernel_free(other);
}

static double mean_square(const float *vector) {
    double sum = 0;
    for (int i = 0; i < WIDTH; i++) sum += vector[i] * vector[i];
    return sum / WIDTH;
}

/* The length of one of the lists in the kernel's graph. */
static int in_graph(const char *key) {
    size_t size = progsg_kernel_graph(kernel, PROGSG_GRAPH_JSON, NULL, 0);
    char *text = PROGSG__TEMP(job, char, size + 1);
    progsg_kernel_graph(kernel, PROGSG_GRAPH_JSON, text, size + 1);
    const progsg__file *file = progsg__text_file(job, &job->scratch, "graph", text, size);
    return progsg__json_member(progsg__json_read(job, file), key)->count;
}

static void embeddings_have_what_the_variant_has(void) {
    int nodes = in_graph("nodes"), tokens = in_graph("tokens");
    for (int form = 0; form < FORMS; form++) {
        checkpoint weights = random_weights(form);
        int variant = form % VARIANTS, switches = form / VARIANTS;
        progsg_embeddings *seen = embedded(loaded(weights, as_float), space, "");
        progsg_embeddings *other = embedded(loaded(weights, as_float), space, "PARA-4");
        int has_graph = variant != 2, has_source = variant >= 2;
        CHECK(seen->width == WIDTH && !!seen->graph == has_graph && !!seen->source == has_source);
        CHECK_EQUAL(seen->node_count, has_graph * nodes);
        CHECK_EQUAL(seen->design_width, switches & DECODERS ? 3 * WIDTH : WIDTH);
        CHECK(memcmp(seen->design, other->design, (size_t)seen->design_width * sizeof(float)));
        if (has_graph) CHECK_EQUAL(seen->graph[0] != other->graph[0], switches & PRAGMAS);
        if (has_graph) CHECK_EQUAL(seen->nodes[0] == 0, variant == 0);
        if (has_source && variant < 7)
            CHECK_EQUAL(seen->token_count, tokens + 15 * (switches & PRAGMAS));
        double attention = 0;
        for (int i = 0; i < CHUNK - 1 && has_source; i++) {
            CHECK_NEAR(mean_square(seen->tokens[i].embedding), 1, 1e-3);
            attention += seen->tokens[i].attention;
        }
        CHECK(attention < 1 && (attention > 0.5) == has_source);
        progsg_embeddings_free(seen);
        progsg_embeddings_free(other);
    }
}

static void the_graph_summary_reaches_the_source_where_it_should(void) {
    char pattern[VARIANTS + 1] = "--"; /* a letter for each variant; two have no source */
    for (int variant = 2; variant < VARIANTS; variant++) {
        checkpoint weights = random_weights(variant);
        progsg_embeddings *before = embedded(loaded(weights, as_float), space, "");
        fill(tensor(&weights, "encoder.node_words"), 0, 999);
        progsg_embeddings *after = embedded(loaded(weights, as_float), space, "");
        pattern[variant] = before->source[0] != after->source[0] ? 'y' : '-';
        progsg_embeddings_free(before);
        progsg_embeddings_free(after);
    }
    CHECK_TEXT(pattern, "----yyyy");
}

static void without_encoders_there_is_only_the_design(void) {
    checkpoint weights = random_weights(form_of("harp", PRAGMAS));
    progsg_embeddings *seen = embedded(loaded(weights, without_encoders), space, "");
    CHECK(seen->design && !seen->graph && !seen->source && !seen->width && !seen->token_count);
    progsg_embeddings_free(seen);
}

static void run_all(void) {
    RUN(tokens_and_captions_hold_the_pragma_values);
    RUN(vitis_directives_have_words);
    RUN(embeddings_have_what_the_variant_has);
    RUN(the_graph_summary_reaches_the_source_where_it_should);
    RUN(without_encoders_there_is_only_the_design);
}

int main(void) {
    return run_on(small_source, 0, run_all);
}
