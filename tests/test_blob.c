/* Blobs that are foreign, cut short or damaged: each is refused with its cause, or is harmless. */
#include "handles.h"
#include "random_weights.h"
#include "seal.h"

static progsg_estimate wanted[POINTS], got[POINTS];

/* From a block of exactly its size, so that a sanitizer sees a read past the end. */
static progsg_model *load_copy(bytes blob) {
    void *copy = memcpy(malloc(blob.size + !blob.size), blob.data, blob.size);
    progsg_model *model = progsg_model_load(copy, blob.size, NULL, &error);
    free(copy);
    return model;
}

static void check_refused(progsg_model *model, const char *message) {
    CHECK(!model && error.status == PROGSG_BAD_BLOB);
    CHECK_CONTAINS(error.message, message);
    progsg_model_free(model);
}

static void foreign_blobs_say_what_differs(void) {
    static const char *const cases[][3] = {
        {"rules_version", "999999", "version 999999 of the flow rules"},
        {"features", "phase_of_moon", "features include 'phase_of_moon'"},
        {"relations", "self\nself", "relations include 'self'"},
        {"width", "4096", "tensor 'context.bias' is 1 by"},
        {"heads", "7", "multiples of 16"},
        {"layers", "64", "lacks the tensor 'layers."},
        {"layers", "0", "'layers' must be from 1 to 64"},
        {"chunk", "99999999999999999999999", "'chunk' must be from 1 to 512"},
    };
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        checkpoint changed = shipped_checkpoint();
        state(&changed, cases[i][0], cases[i][1]);
        check_refused(loaded(changed, as_int8), cases[i][2]);
    }
    checkpoint changed = shipped_checkpoint();
    renewed(tensor(&changed, "input.bias"))[1] = 0x7C; /* infinity */
    check_refused(loaded(changed, as_int8), "tensor 'input.bias' holds a number");

    changed = shipped_checkpoint();
    state(&changed, "targets", "merlin-2021.10\nvitis-2021.1");
    progsg_model *model = loaded(changed, as_int8);
    CHECK(model && !progsg_estimator_create(model, space, NULL, &error));
    CHECK_CONTAINS(error.message, "not trained for merlin-2021.1");
    progsg_model_free(model);
}

static void metadata_that_contradicts_a_variant_is_refused(void) {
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
        checkpoint weights = random_weights(form);
        state(&weights, cases[i][0], cases[i][1]);
        check_refused(loaded(weights, as_float), cases[i][2]);
    }
    checkpoint weights = random_weights(form);
    fill(tensor(&weights, "typical"), 0x54, 0); /* 64 */
    check_refused(loaded(weights, as_float), "'typical' must be from 0 to 32");
    weights = random_weights(form);
    progsg__tensor *layer = tensor(&weights, "decoders.1.weight");
    *layer = export_quantise(job, layer);
    check_refused(loaded(weights, as_float),
                  "'decoders.1.weight' holds a number of the wrong type");
}

static void a_missing_blob_is_an_error(void) {
    check_refused(progsg_model_load(NULL, 100, NULL, &error), "no weights blob");
    CHECK(!progsg_model_load_file("no such file", NULL, &error));
    CHECK_EQUAL(error.status, PROGSG_CANNOT_READ);
}

/* Each length is tried as it is, and with a header that agrees with it. */
static void every_truncation_is_refused(void) {
    bytes whole = exported(random_weights(form_of("progsg", 0)), without_encoders);
    bytes cut = {PROGSG__TEMP(job, uint8_t, whole.size), 0};
    for (; cut.size < whole.size && !checks_failed; cut.size++) {
        memcpy(cut.data, whole.data, cut.size);
        int has_header = cut.size >= PROGSG__BLOB_HEADER;
        check_refused(load_copy(cut), has_header ? "its header says" : "not a weights blob");
        if (!has_header || cut.size % PROGSG__BLOB_ALIGN) continue;
        seal(cut.data, cut.size);
        check_refused(load_copy(cut), "is damaged in its");
    }
}

static void a_flipped_bit_is_refused(void) {
    bytes blob = exported(shipped_checkpoint(), as_int8);
    for (size_t at = 0; at < blob.size; at += at < 64 ? 1 : 1999) {
        blob.data[at] ^= (uint8_t)(1 << at % 8);
        check_refused(load_copy(blob), at < 8    ? "not a weights blob"
                                       : at < 12 ? "has format"
                                                 : "is damaged");
        blob.data[at] ^= (uint8_t)(1 << at % 8);
    }
}

/* Returns whether the blob gave an estimate. */
static int check_harmless(bytes blob) {
    progsg_estimator_options one_thread = {1};
    progsg_model *model = load_copy(blob);
    CHECK(model || error.status == PROGSG_BAD_BLOB);
    progsg_estimator *estimator =
        model ? progsg_estimator_create(model, space, &one_thread, &error) : NULL;
    int estimates = estimator != NULL;
    if (estimates) {
        progsg_predict(estimator, points, 1, got);
        CHECK(got->cycles >= 1);
        check_estimate(got);
    }
    CHECK(estimates || error.message[0]);
    progsg_estimator_free(estimator);
    progsg_model_free(model);
    return estimates;
}

/* Changes one byte at a time, in turn in the header, the metadata, the directory, the scales of an
 * int8 tensor if there is one, and anywhere. */
static void check_mutations(bytes blob) {
    enum { TRIALS = 250, PLACES = 5 };
    progsg__blob view = progsg__blob_open(job, NULL, blob.data, blob.size);
    const progsg__tensor *rounded = progsg__blob_find(&view, "layers.0.up.weight");
    int metadata = (int)(view.metadata_end - view.metadata), estimated = 0;
    int places[PLACES][2] = {
        {0, PROGSG__BLOB_HEADER},
        {PROGSG__BLOB_HEADER, metadata},
        {PROGSG__BLOB_HEADER + metadata, (int)view.tensor_count * PROGSG__BLOB_ENTRY},
        {rounded ? (int)(rounded->data - blob.data) : 0, 4 * WIDTH},
        {0, (int)blob.size}};
    uint64_t seed = 7;
    for (int trial = 0; trial < TRIALS && !checks_failed; trial++) {
        const int *place = places[trial % PLACES];
        uint8_t *at = blob.data + place[0] + random_below(&seed, place[1]), old = *at;
        *at = (uint8_t)random_below(&seed, 256);
        seal(blob.data, blob.size);
        estimated += check_harmless(blob);
        *at = old;
    }
    CHECK(estimated > TRIALS / 10 && estimated < TRIALS * 9 / 10);
}

static void damage_behind_a_good_checksum_is_refused_or_harmless(void) {
    check_mutations(exported(random_weights(form_of("progsg", 0)), as_int8));
    check_mutations(exported(random_weights(form_of("morph3", PRAGMAS | DECODERS)), as_int8));
}

static void a_blob_may_have_any_alignment_and_is_not_kept(void) {
    checkpoint weights = shipped_checkpoint();
    bytes blob = exported(weights, as_int8);
    uint8_t *odd = PROGSG__TEMP(job, uint8_t, blob.size + 1) + 1;
    memcpy(odd, blob.data, blob.size);
    progsg_model *model = progsg_model_load(odd, blob.size, NULL, NULL);
    memset(odd, 0, blob.size);
    predict(model, 1, POINTS, got);
    predict(loaded(weights, as_int8), 1, POINTS, wanted);
    CHECK_EQUAL(gap(wanted, got, POINTS), 0);
}

static void only_wide_encoders_become_int8(void) {
    progsg__tensor wide = {"encoder.graph.0.project.weight", PROGSG__FLOAT16, 2048, 512, NULL};
    progsg__tensor narrow = {"encoder.graph.0.project.weight", PROGSG__FLOAT16, 256, 64, NULL};
    progsg__tensor table = {"encoder.token_words", PROGSG__FLOAT16, 512, 512, NULL};
    CHECK(export_is_inner(&wide) && !export_is_inner(&narrow) && !export_is_inner(&table));
}

static void run_all(void) {
    choose_small_points();
    RUN(foreign_blobs_say_what_differs);
    RUN(metadata_that_contradicts_a_variant_is_refused);
    RUN(a_missing_blob_is_an_error);
    RUN(every_truncation_is_refused);
    RUN(a_flipped_bit_is_refused);
    RUN(damage_behind_a_good_checksum_is_refused_or_harmless);
    RUN(a_blob_may_have_any_alignment_and_is_not_kept);
    RUN(only_wide_encoders_become_int8);
}

int main(void) {
    return run_on(small_source, 0, run_all);
}
