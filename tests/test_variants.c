/* The estimates of every variant under each setting of the two switches, on random weights. */
#include "handles.h"
#include "heap.h"
#include "random_weights.h"

static progsg_estimate wanted[POINTS], got[POINTS];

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
            checkpoint weights = random_weights(variant + VARIANTS * cases[i].switches);
            predict(loaded(weights, as_float), 1, 1, wanted);
            fill(tensor(&weights, cases[i].name), 0, 999);
            predict(loaded(weights, as_float), 1, 1, got);
            pattern[variant] = gap(wanted, got, 1) > 0 ? 'y' : '-';
        }
        CHECK_TEXT(pattern, cases[i].pattern);
    }
}

static void estimates_ignore_their_batch_threads_and_level(void) {
    progsg_model_options portable = {{NULL, NULL, NULL}, 1};
    for (int form = 0; form < FORMS; form++) {
        checkpoint weights = random_weights(form);
        int is_long =
            form == form_of("harp", PRAGMAS) || form == form_of("morph3", PRAGMAS | DECODERS);
        int count = is_long ? 19 : 2;
        predict(loaded(weights, as_float), 2, (size_t)count, wanted);
        predict_singly(loaded(weights, as_float), count, got);
        CHECK_EQUAL(gap(wanted, got, count), 0);
        CHECK(got[0].area.lut != got[1].area.lut);
        bytes blob = exported(weights, as_float);
        predict(progsg_model_load(blob.data, blob.size, &portable, NULL), 1, 2, got);
        CHECK_NEAR(gap(wanted, got, 2), 0, 1e-4);
    }
}

static progsg_model *counted_model;
static handles counted;

static progsg_status create_and_embed(void) {
    progsg_estimator_options one_thread = {1};
    progsg_estimator *estimator =
        progsg_estimator_create(counted_model, counted.space, &one_thread, &error);
    if (estimator) progsg_embeddings_free(progsg_embed(estimator, points, &error));
    progsg_estimator_free(estimator);
    return error.status;
}

/* An estimator takes its kernel's allocator. */
static void each_switch_survives_failed_allocations_and_predicts_without_any(void) {
    progsg_parse_options parsing = {0};
    parsing.allocator = counted_allocator;
    for (int switches = 1; switches <= (PRAGMAS | DECODERS); switches++) {
        counted_model = loaded(random_weights(form_of("morph3", switches)), as_float);
        counted = open_handles(counted_model, small_source, &parsing, NULL);
        fail_each_allocation(create_and_embed);
        long calls = counted_heap.calls;
        progsg_predict(counted.estimator, points, 2, got);
        CHECK_EQUAL(counted_heap.calls, calls);
        close_handles(&counted);
        predict(counted_model, 1, 2, wanted);
        CHECK_EQUAL(gap(wanted, got, 2), 0);
    }
}

static void the_largest_weights_give_finite_estimates(void) {
    checkpoint weights = random_weights(form_of("harp", PRAGMAS | DECODERS));
    fill(tensor(&weights, "fixed.bias"), 0x7B, 0);
    fill(tensor(&weights, "decoders.0.weight"), 0x7B, 0);
    fill(tensor(&weights, "decoders.1.weight"), 0x7B, 0);
    fill(tensor(&weights, "readout.weight"), 0x7B, 0);
    predict(loaded(weights, as_float), 1, 1, got);
    CHECK_NEAR(log(got->cycles), 7 + 6, 1e-3);
    CHECK_NEAR(got->p_valid, 0, 1e-9);
}

static void a_paper_form_explores_and_learns(void) {
    static const char json[] = "{\"PARA-2.PIPE-off.TILE-1\": {\"valid\": true, \"perf\": 90000}}";
    progsg_text measured = {json, sizeof json - 1, "runs.json"};
    checkpoint weights = random_weights(form_of("harp", PRAGMAS | DECODERS));
    progsg_model *model = loaded(weights, as_float);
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

    int32_t point[MOST_PARAMETERS];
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

static void metadata_without_a_variant_means_progsg(void) {
    checkpoint weights = random_weights(form_of("progsg", 0));
    predict(loaded(weights, as_float), 1, 2, wanted);
    state(&weights, "variant", NULL);
    state(&weights, "pragmas", NULL);
    state(&weights, "decoders", NULL);
    state(&weights, "extra_words", NULL);
    predict(loaded(weights, as_float), 1, 2, got);
    CHECK_EQUAL(gap(wanted, got, 2), 0);
}

static void leave_out_encoders(progsg__job *running, void *weights) {
    export_choose(running, (checkpoint *)weights, without_encoders);
}

static void decoders_cannot_do_without_encoders(void) {
    checkpoint weights = random_weights(form_of("harp", DECODERS));
    CHECK(!progsg__job_try(job, leave_out_encoders, &weights));
    CHECK_CONTAINS(job->error.message, "leave out --no-encoders");
}

static void run_all(void) {
    choose_small_points();
    RUN(each_variant_reads_its_own_parts);
    RUN(estimates_ignore_their_batch_threads_and_level);
    RUN(each_switch_survives_failed_allocations_and_predicts_without_any);
    RUN(the_largest_weights_give_finite_estimates);
    RUN(a_paper_form_explores_and_learns);
    RUN(metadata_without_a_variant_means_progsg);
    RUN(decoders_cannot_do_without_encoders);
}

int main(void) {
    return run_on(small_source, 0, run_all);
}
