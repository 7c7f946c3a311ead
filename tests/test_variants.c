/* Every variant under each setting of the two switches, on small seeded random weights. The
 * checkpoint holds the tensors of all variants, and its metadata chooses among them. */
#define PROGSG_IMPLEMENTATION
#include "../tools/src/library.h"

#include "../tools/convert/export.h"
#include "check.h"
#include "heap.h"

enum { POINTS = 19, SLOTS = 32, WIDTH = 16, CHUNK = 16, QUERIES = 3, PRAGMAS = 1, DECODERS = 2 };

static const char *const variants[] = {"gnn-dse",   "harp",   "source", "progsg-ca",
                                       "progsg-si", "progsg", "morph2", "morph3"};
enum { VARIANTS = PROGSG__COUNT(variants), FORMS = 4 * VARIANTS };

static const char source[] = "#pragma ACCEL kernel\n"
                             "void total(int a[12][8], int c[12]) {\n"
                             "#pragma ACCEL pipeline auto{PIPE}\n"
                             "#pragma ACCEL tile factor=auto{TILE}\n"
                             "    for (int i = 0; i < 12; i++)\n"
                             "#pragma ACCEL parallel reduction=c factor=auto{PARA}\n"
                             "        for (int j = 0; j < 8; j++) c[i] += a[i][j];\n"
                             "}\n";

static progsg__job *job;
static progsg_kernel *kernel;
static progsg_space *space;
static int32_t points[POINTS * SLOTS];
static progsg_estimate wanted[POINTS], got[POINTS];
static progsg_error error;

/* ---- Random checkpoints ---- */

static void state(checkpoint *to, const char *key, const char *value) {
    checkpoint_entry entry = {key, value};
    for (int32_t i = 0; i < to->entry_count; i++) {
        if (strcmp(to->entries[i].key, key) != 0) continue;
        to->entries[i] = value ? entry : to->entries[--to->entry_count];
        return;
    }
    *PROGSG__APPEND(job, &job->scratch, checkpoint_entry, to->entries, to->entry_count) = entry;
}

static size_t list_names(checkpoint *to, const char *key, const char *const *names, int count) {
    progsg__writer out = progsg__writer_make(PROGSG__TEMP(job, char, 4096), 4096);
    for (int i = 0; i < count; i++) progsg__write(&out, "%s\n", names[i]);
    state(to, key, out.data);
    return (size_t)count;
}

#define LIST(to, key, names) list_names(to, key, names, PROGSG__COUNT(names))

/* Every element's high byte is `high`, or if that is 0, makes a number of up to a quarter. */
static void fill(progsg__tensor *tensor, int high, uint64_t seed) {
    uint8_t *data = PROGSG__TEMP(job, uint8_t, progsg__tensor_bytes(tensor));
    for (size_t i = 0; i < tensor->rows * tensor->columns; i++)
        data[2 * i + 1] =
            (uint8_t)(high ? high : 0x28 + random_below(&seed, 12) + 128 * random_below(&seed, 2));
    tensor->data = data;
}

static progsg__tensor *add(checkpoint *to, const char *parent, const char *child, size_t rows,
                           size_t columns) {
    progsg__tensor_name name = progsg__name_in(parent, child, -1);
    progsg__tensor *tensor =
        PROGSG__APPEND(job, &job->scratch, progsg__tensor, to->tensors, to->tensor_count);
    tensor->name = progsg__keep_text(job, name.text, strlen(name.text));
    tensor->type = PROGSG__FLOAT16;
    tensor->rows = rows;
    tensor->columns = columns;
    fill(tensor, 0, (uint64_t)to->tensor_count);
    return tensor;
}

static void add_linear(checkpoint *to, const char *parent, const char *child, size_t rows,
                       size_t columns) {
    progsg__tensor_name name = progsg__name_in(parent, child, -1);
    add(to, name.text, "weight", rows, columns);
    add(to, name.text, "bias", 1, rows);
}

static void add_transformer(checkpoint *to, const char *name) {
    add_linear(to, name, "project", 3 * WIDTH, WIDTH);
    add_linear(to, name, "merge", WIDTH, WIDTH);
    add_linear(to, name, "up", WIDTH, WIDTH);
    add_linear(to, name, "down", WIDTH, WIDTH);
}

static void add_graph_layer(checkpoint *to, const char *name) {
    add_linear(to, name, "project", 4 * WIDTH, WIDTH);
    add(to, name, "edges", LIST(to, "edge_kinds", progsg__edge_kind_names), 2 * WIDTH);
}

static void add_encoders(checkpoint *to) {
    static const char *const exchanges[] = {"to_blocks", "to_chunks", "to_queries"};
    add(to, "encoder", "node_kinds", LIST(to, "node_kinds", progsg__node_kind_names), WIDTH);
    add(to, "encoder", "node_words", LIST(to, "node_words", progsg__node_words), WIDTH);
    add(to, "encoder", "token_words", LIST(to, "token_words", progsg__token_words), WIDTH);
    add(to, "encoder", "extra_words", LIST(to, "extra_words", progsg__extra_words), 2 * WIDTH);
    add(to, "encoder", "magnitude", 1, WIDTH);
    add(to, "encoder", "gates", 2, WIDTH);
    add(to, "encoder", "positions", CHUNK, WIDTH);
    add(to, "encoder", "queries", QUERIES, WIDTH);
    add_graph_layer(to, "encoder.graph.0");
    for (int i = 0; i < 2; i++) {
        progsg__tensor_name layer = progsg__name_in("encoder", "joint", i);
        add_graph_layer(to, progsg__name_in(layer.text, "graph", -1).text);
        add_transformer(to, progsg__name_in(layer.text, "source", -1).text);
        for (int e = 0; e < PROGSG__COUNT(exchanges); e++) {
            progsg__tensor_name name = progsg__name_in(layer.text, exchanges[e], -1);
            add_linear(to, name.text, "query", WIDTH, WIDTH);
            add_linear(to, name.text, "offer", 2 * WIDTH, WIDTH);
            add_linear(to, name.text, "merge", WIDTH, WIDTH);
        }
    }
    for (int i = 0; i < PROGSG__ROW_SLOTS; i++)
        add_linear(to, "encoder.pragmas", progsg__name_in("", "slots", i).text, WIDTH, 2 * WIDTH);
    add_linear(to, "encoder.pragmas", "merge", WIDTH, 3 * WIDTH);
    add_linear(to, "encoder.pragmas", "down", WIDTH, WIDTH);
}

static void add_top(checkpoint *to, int has_decoders) {
    size_t fixed = LIST(to, "fixed_features", progsg__fixed_names);
    add_linear(to, "", "fixed", has_decoders ? 3 * WIDTH : WIDTH, fixed);
    add_linear(to, "", "readout", PROGSG__OUTPUTS, WIDTH);
    fill(add(to, "", "bound", 1, 1), 0x46, 0);    /* 6 */
    fill(add(to, "", "interval", 1, 2), 0x38, 0); /* a half */
    if (has_decoders) {
        add_linear(to, "", "decoders.0", PROGSG__OUTPUTS * 32, 3 * WIDTH);
        add_linear(to, "", "decoders.1", PROGSG__OUTPUTS * 16, 32);
        fill(add(to, "", "typical", 1, PROGSG__COSTS), 0x47, 0); /* 7 */
        return;
    }
    add_linear(to, "", "context", WIDTH, 3 * WIDTH);
    add_linear(to, "", "input", WIDTH, LIST(to, "features", progsg__feature_names));
    add_transformer(to, "layers.0");
    add(to, "layers.0", "relations", LIST(to, "relations", progsg__relation_names), 1);
    fill(add(to, "", "seed_costs", 1, PROGSG__COSTS), 0x38, 0);
}

/* A form is a variant plus VARIANTS times its switches. */
static checkpoint made(int form) {
    static const char *const sizes[][2] = {
        {"width", "16"},         {"hidden", "16"},        {"heads", "1"},
        {"layers", "1"},         {"encoder_width", "16"}, {"encoder_hidden", "16"},
        {"encoder_heads", "1"},  {"graph_layers", "1"},   {"joint_layers", "2"},
        {"chunk", "16"},         {"reach", "1"},          {"queries", "3"},
        {"decoder_width", "32"}, {"decoder_layers", "2"}, {"targets", "merlin-2021.1"}};
    static char version[16];
    checkpoint weights = {NULL, NULL, 0, 0};
    snprintf(version, sizeof version, "%d", PROGSG__RULES_VERSION);
    state(&weights, "rules_version", version);
    for (int i = 0; i < PROGSG__COUNT(sizes); i++) state(&weights, sizes[i][0], sizes[i][1]);
    state(&weights, "variant", variants[form % VARIANTS]);
    state(&weights, "pragmas", form / VARIANTS & PRAGMAS ? "true" : "false");
    state(&weights, "decoders", form / VARIANTS & DECODERS ? "true" : "false");
    add_encoders(&weights);
    add_top(&weights, form / VARIANTS & DECODERS);
    return weights;
}

static int form_of(const char *variant, int switches) {
    int form = 0;
    while (strcmp(variants[form], variant) != 0) form++;
    return form + VARIANTS * switches;
}

static progsg__tensor *tensor(checkpoint *from, const char *name) {
    for (int32_t i = 0; i < from->tensor_count; i++)
        if (strcmp(from->tensors[i].name, name) == 0) return &from->tensors[i];
    CHECKPOINT_FAIL(job, "the checkpoint lacks '%s'", name);
}

static progsg_model *loaded(checkpoint weights) {
    size_t size;
    checkpoint_sort(job, weights.entries, weights.entry_count, sizeof *weights.entries);
    checkpoint_sort(job, weights.tensors, weights.tensor_count, sizeof *weights.tensors);
    const uint8_t *blob = export_blob(job, &weights, &size);
    return progsg_model_load(blob, size, NULL, &error);
}

/* ---- Estimates ---- */

/* Frees the model. */
static void predict(progsg_model *model, int threads, size_t count, progsg_estimate *estimates) {
    progsg_estimator_options options = {threads};
    progsg_estimator *estimator = progsg_estimator_create(model, space, &options, &error);
    if (CHECK(estimator)) progsg_predict(estimator, points, count, estimates);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
}

/* The sum of the relative differences between wanted and got. */
static double gap(int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += fabs(wanted[i].cycles_high / got[i].cycles_high - 1) +
               fabs(wanted[i].area.lut / got[i].area.lut - 1) +
               fabs(wanted[i].p_valid - got[i].p_valid);
    return sum;
}

/* Each pattern has a letter for each variant: y if it reads the tensor. */
static void each_variant_reads_its_own_parts(void) {
    static const struct {
        int switches;
        const char *name, *pattern;
    } cases[] = {{0, "encoder.joint.1.graph.edges", "yy-yyyyy"},
                 {0, "encoder.token_words", "--yyyyyy"},
                 {0, "encoder.joint.1.to_chunks.offer.weight", "-----y--"},
                 {0, "encoder.joint.0.to_queries.offer.weight", "------yy"},
                 {0, "encoder.joint.1.to_queries.offer.weight", "--------"},
                 {0, "encoder.extra_words", "-------y"},
                 {PRAGMAS, "encoder.extra_words", "yyyyyyyy"},
                 {PRAGMAS, "encoder.pragmas.slots.2.weight", "-y-yyyyy"},
                 {DECODERS, "encoder.pragmas.slots.2.weight", "yyyyyyyy"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        char pattern[VARIANTS + 1] = "";
        for (int variant = 0; variant < VARIANTS; variant++) {
            checkpoint weights = made(variant + VARIANTS * cases[i].switches);
            predict(loaded(weights), 1, 1, wanted);
            fill(tensor(&weights, cases[i].name), 0, 999);
            predict(loaded(weights), 1, 1, got);
            pattern[variant] = gap(1) > 0 ? 'y' : '-';
        }
        CHECK_TEXT(pattern, cases[i].pattern);
    }
}

static void the_graph_summary_reaches_the_source_where_it_should(void) {
    char pattern[VARIANTS + 1] = "--";
    for (int variant = 2; variant < VARIANTS; variant++) {
        float first[2];
        checkpoint weights = made(variant);
        for (int trial = 0; trial < 2; trial++) {
            progsg_model *model = loaded(weights);
            progsg_estimator *estimator = progsg_estimator_create(model, space, NULL, NULL);
            progsg_embeddings *seen = progsg_embed(estimator, points, NULL);
            first[trial] = seen->source[0];
            progsg_embeddings_free(seen);
            progsg_estimator_free(estimator);
            progsg_model_free(model);
            fill(tensor(&weights, "encoder.node_words"), 0, 999);
        }
        pattern[variant] = first[0] != first[1] ? 'y' : '-';
    }
    CHECK_TEXT(pattern, "----yyyy");
}

static void estimates_ignore_their_batch_threads_and_level(void) {
    for (int form = 0; form < FORMS; form++) {
        checkpoint weights = made(form);
        int count = form == form_of("harp", PRAGMAS) || form == form_of("morph3", 3) ? POINTS : 2;
        predict(loaded(weights), 2, (size_t)count, wanted);
        progsg_model *model = loaded(weights);
        progsg_estimator *estimator = progsg_estimator_create(model, space, NULL, NULL);
        for (int i = count - 1; i >= 0; i--)
            progsg_predict(estimator, points + i * space->parameter_count, 1, &got[i]);
        progsg_estimator_free(estimator);
        CHECK_EQUAL(gap(count), 0);
        CHECK(got[0].area.lut != got[1].area.lut);
        model->kernels = progsg__kernels_up_to(PROGSG__LEVEL_PORTABLE);
        predict(model, 1, 2, got);
        CHECK_NEAR(gap(2), 0, 1e-4);
    }
}

/* An estimator takes its space's allocator. */
static void designs_allocate_nothing_and_failures_leak_nothing(void) {
    for (int switches = 1; switches < 4; switches++) {
        progsg_model *model = loaded(made(form_of("morph3", switches)));
        progsg_estimator_options one_thread = {1};
        progsg_embeddings *seen = NULL;
        test_heap heap = {0, 0, 0, 1};
        progsg_allocator allocator = {heap_alloc, heap_release, &heap};
        progsg_space watched = *space;
        watched.arena.allocator = allocator;
        for (; !seen; heap.fail_at += 1 + heap.fail_at / 8) {
            heap.calls = 0;
            progsg_estimator *estimator =
                progsg_estimator_create(model, &watched, &one_thread, &error);
            long calls = heap.calls;
            if (estimator) progsg_predict(estimator, points, 2, got);
            CHECK_EQUAL(heap.calls, calls);
            seen = estimator ? progsg_embed(estimator, points, &error) : NULL;
            progsg_embeddings_free(seen);
            progsg_estimator_free(estimator);
            if (!CHECK(heap.live == 0 && (seen || error.status == PROGSG_OUT_OF_MEMORY))) break;
        }
        predict(model, 1, 2, wanted);
        CHECK_EQUAL(gap(2), 0);
    }
}

/* The kernel needs no DSP slice by the rules, and the decoders still give it some. */
static void decoded_totals_are_bounded_and_shared_among_the_parts(void) {
    for (int shrinks = 0; shrinks < 2; shrinks++) {
        checkpoint weights = made(form_of("progsg", PRAGMAS | DECODERS));
        if (shrinks) fill(tensor(&weights, "readout.bias"), 0xD0, 0); /* -32 */
        if (shrinks) fill(tensor(&weights, "typical"), 0x38, 0);
        progsg_model *model = loaded(weights);
        progsg_estimator *estimator = progsg_estimator_create(model, space, NULL, NULL);
        progsg_part parts[8];
        progsg_predict(estimator, points, 1, got);
        double least = estimator->workers->plans->least[PROGSG__CYCLES], cycles = 0;
        int count = progsg_explain(estimator, points, parts, 8, NULL);
        for (int i = 1; i < count; i++) cycles += parts[i].depth == 1 ? parts[i].cycles : 0;
        CHECK(count == 5 && parts[0].cycles == got->cycles);
        CHECK(cycles <= 1.000001 * got->cycles && cycles > 0.9 * got->cycles);
        CHECK(shrinks ? got->cycles == least : got->cycles > least && got->area.dsp > 100);
        CHECK(least <= got->cycles_low && got->cycles < got->cycles_high);
        CHECK(got->p_valid > (shrinks ? 0.999 : 0.1) && got->p_valid <= (shrinks ? 1 : 0.9));
        progsg_estimator_free(estimator);
        progsg_model_free(model);
    }
}

static void the_largest_weights_give_finite_estimates(void) {
    checkpoint weights = made(form_of("harp", PRAGMAS | DECODERS));
    fill(tensor(&weights, "fixed.bias"), 0x7B, 0);
    fill(tensor(&weights, "decoders.0.weight"), 0x7B, 0);
    fill(tensor(&weights, "decoders.1.weight"), 0x7B, 0);
    fill(tensor(&weights, "readout.weight"), 0x7B, 0);
    predict(loaded(weights), 1, 1, got);
    CHECK_NEAR(log(got->cycles), 7 + 6, 1e-3);
    CHECK_NEAR(got->p_valid, 0, 1e-9);
}

static void a_paper_form_explores_and_learns(void) {
    static const char json[] = "{\"PARA-2.PIPE-off.TILE-1\": {\"valid\": true, \"perf\": 90000}}";
    progsg_text measured = {json, sizeof json - 1, "runs.json"};
    checkpoint weights = made(form_of("harp", PRAGMAS | DECODERS));
    progsg_model *model = loaded(weights);
    progsg_estimator *estimator = progsg_estimator_create(model, space, NULL, NULL);
    progsg_explore_options options;
    memset(&options, 0, sizeof options);
    options.max_evaluations = 30;
    progsg_shortlist *found = progsg_explore(estimator, &options, &error);
    if (CHECK(found && found->count > 0)) {
        progsg_predict(estimator, found->points, 1, got);
        CHECK_EQUAL(got->cycles, found->estimates->cycles);
    }
    progsg_shortlist_free(found);

    int32_t point[SLOTS];
    CHECK(progsg_point_parse(space, "PARA-4.PIPE-off", point, NULL));
    progsg_predict(estimator, point, 1, wanted);
    CHECK(progsg_learn(estimator, measured, NULL, &error));
    progsg_predict(estimator, point, 1, got);
    CHECK(got->cycles > 1.1 * wanted->cycles && got->cycles < 90000);
    CHECK(progsg_point_parse(space, "PARA-2.PIPE-off", point, NULL));
    progsg_predict(estimator, point, 1, got);
    CHECK_EQUAL(got->cycles, 90000);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
}

static void damaged_configurations_are_refused(void) {
    static const char *const cases[][3] = {
        {"variant", "morph", "'variant' is 'morph', and this library knows only progsg, progsg-si"},
        {"variant", "", "'variant' is ''"},
        {"pragmas", "1", "'pragmas' is '1', and this library knows only false, true"},
        {"decoders", "false", "does not state its 'features'"},
        {"queries", "4", "'encoder.queries' is 3 by 16, and should be 4 by 16"},
        {"queries", "129", "'queries' must be from 1 to 128"},
        {"queries", NULL, "does not state its 'queries'"},
        {"extra_words", "moon", "extra_words include 'moon'"},
        {"chunk", "1", "holds no token"},
        {"decoder_width", "64", "'decoders.0.bias' is 1 by 224, and should be 1 by 448"},
        {"decoder_layers", "3", "lacks the tensor 'decoders.2.bias'"},
        {"decoder_layers", "17", "'decoder_layers' must be from 1 to 16"}};
    int form = form_of("morph3", PRAGMAS | DECODERS);
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        checkpoint weights = made(form);
        state(&weights, cases[i][0], cases[i][1]);
        CHECK(!loaded(weights) && error.status == PROGSG_BAD_BLOB);
        CHECK_CONTAINS(error.message, cases[i][2]);
    }
    checkpoint weights = made(form);
    fill(tensor(&weights, "typical"), 0x54, 0); /* 64 */
    CHECK(!loaded(weights));
    CHECK_CONTAINS(error.message, "'typical' must be from 0 to 32");
    weights = made(form);
    progsg__tensor *layer = tensor(&weights, "decoders.1.weight");
    *layer = export_quantise(job, layer);
    CHECK(!loaded(weights));
    CHECK_CONTAINS(error.message, "'decoders.1.weight' holds a number of the wrong type");
}

static void metadata_without_a_variant_means_progsg(void) {
    checkpoint weights = made(form_of("progsg", 0));
    predict(loaded(weights), 1, 2, wanted);
    state(&weights, "variant", NULL);
    state(&weights, "pragmas", NULL);
    state(&weights, "decoders", NULL);
    state(&weights, "extra_words", NULL);
    predict(loaded(weights), 1, 2, got);
    CHECK_EQUAL(gap(2), 0);
}

/* ---- What the encoders read, and make of it ---- */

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
    int32_t point[SLOTS];
    progsg_estimator *estimator = progsg_estimator_create(model, of, NULL, &job->error);
    if (!estimator || !progsg_point_parse(of, key, point, &job->error)) progsg__job_raise(job);
    progsg_embeddings *seen = progsg_embed(estimator, point, NULL);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
    return seen;
}

static void tokens_and_captions_hold_the_pragma_values(void) {
    progsg_embeddings *seen =
        embedded(loaded(made(form_of("morph3", PRAGMAS))), space, "PIPE-flatten.TILE-3.PARA-4");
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
    checkpoint weights = made(form_of("morph3", PRAGMAS));
    state(&weights, "targets", "vitis-2021.1");
    progsg_kernel *other = progsg_parse(text, sizeof text - 1, NULL, &job->error);
    progsg_space *choices = other ? progsg_space_create(other, NULL, &job->error) : NULL;
    if (!choices) progsg__job_raise(job);
    progsg_embeddings *seen = embedded(loaded(weights), choices, "");
    for (int i = 0; i < PROGSG__COUNT(phrases); i++) CHECK_CONTAINS(words_on(seen, 0), phrases[i]);
    progsg_embeddings_free(seen);
    progsg_space_free(choices);
    progsg_kernel_free(other);
}

static void embeddings_have_what_the_variant_has(void) {
    for (int form = 0; form < FORMS; form++) {
        checkpoint weights = made(form);
        int variant = form % VARIANTS, switches = form / VARIANTS;
        progsg_embeddings *seen = embedded(loaded(weights), space, "");
        progsg_embeddings *other = embedded(loaded(weights), space, "PARA-4");
        int has_graph = variant != 2, has_source = variant >= 2;
        CHECK(seen->width == WIDTH && !!seen->graph == has_graph && !!seen->source == has_source);
        CHECK_EQUAL(seen->node_count, has_graph * kernel->graph->node_count);
        CHECK_EQUAL(seen->design_width, switches & DECODERS ? 3 * WIDTH : WIDTH);
        CHECK(memcmp(seen->design, other->design, (size_t)seen->design_width * sizeof(float)));
        if (has_graph) CHECK_EQUAL(seen->graph[0] != other->graph[0], switches & PRAGMAS);
        if (has_graph) CHECK_EQUAL(seen->nodes[0] == 0, variant == 0);
        if (has_source && variant < 7)
            CHECK_EQUAL(seen->token_count, kernel->graph->token_count + 15 * (switches & PRAGMAS));
        double attention = 0;
        for (int i = 0; i < CHUNK - 1 && has_source; i++) {
            const float *vector = seen->tokens[i].embedding;
            CHECK_NEAR(progsg__row_dot(vector, vector, WIDTH), WIDTH, 0.01);
            attention += seen->tokens[i].attention;
        }
        CHECK(attention < 1 && (attention > 0.5) == has_source);
        progsg_embeddings_free(seen);
        progsg_embeddings_free(other);
    }
}

static void leave_out_encoders(progsg__job *running, void *weights) {
    export_options options = {0, 1};
    export_choose(running, (checkpoint *)weights, options);
}

static void only_a_design_stage_can_do_without_encoders(void) {
    checkpoint weights = made(form_of("harp", PRAGMAS));
    CHECK(progsg__job_try(job, leave_out_encoders, &weights));
    progsg_embeddings *seen = embedded(loaded(weights), space, "");
    CHECK(seen->design && !seen->graph && !seen->source && !seen->width && !seen->token_count);
    progsg_embeddings_free(seen);
    weights = made(form_of("harp", DECODERS));
    CHECK(!progsg__job_try(job, leave_out_encoders, &weights));
    CHECK_CONTAINS(job->error.message, "leave out --no-encoders");
}

static void run_all(progsg__job *running, void *context) {
    uint64_t seed = 1;
    (void)context;
    job = running;
    kernel = progsg_parse(source, sizeof source - 1, NULL, &job->error);
    space = kernel ? progsg_space_create(kernel, NULL, &job->error) : NULL;
    if (!space) progsg__job_raise(job);
    for (int i = 0; i < POINTS * space->parameter_count; i++) {
        const progsg__parameter *parameter = &space->parameters[i % space->parameter_count];
        points[i] = parameter->options[random_below(&seed, parameter->option_count)];
    }
    RUN(each_variant_reads_its_own_parts);
    RUN(the_graph_summary_reaches_the_source_where_it_should);
    RUN(estimates_ignore_their_batch_threads_and_level);
    RUN(designs_allocate_nothing_and_failures_leak_nothing);
    RUN(decoded_totals_are_bounded_and_shared_among_the_parts);
    RUN(the_largest_weights_give_finite_estimates);
    RUN(a_paper_form_explores_and_learns);
    RUN(damaged_configurations_are_refused);
    RUN(metadata_without_a_variant_means_progsg);
    RUN(tokens_and_captions_hold_the_pragma_values);
    RUN(vitis_directives_have_words);
    RUN(embeddings_have_what_the_variant_has);
    RUN(only_a_design_stage_can_do_without_encoders);
    progsg_space_free(space);
    progsg_kernel_free(kernel);
}

int main(void) {
    progsg_error failure;
    if (progsg__job_run(NULL, 0, run_all, NULL, NULL, &failure)) return finish();
    printf("cannot set up: %s\n", failure.message);
    return 1;
}
