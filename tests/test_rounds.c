/* A search's rounds: the network runs once for each circuit, and that changes no estimate. */
#include "../tools/src/design/create.h"
#include "../tools/src/search/explore.h"
#include "check.h"

/* Under the pipeline, the inner loop is unrolled whatever its factor. */
static const char source[] = "void scale(int a[8][16]) {\n"
                             "    for (int i = 0; i < 8; i++) {\n"
                             "#pragma HLS pipeline\n"
                             "#pragma HLS unroll factor=auto{A}\n"
                             "        for (int j = 0; j < 16; j++) {\n"
                             "#pragma HLS unroll factor=auto{B}\n"
                             "            a[i][j] *= j;\n"
                             "        }\n"
                             "    }\n"
                             "}\n";

static progsg_estimator *estimator;
static int network_runs;

static void count_run(const progsg_estimator *owner, progsg__worker *worker, size_t lane,
                      const int32_t *point, progsg_estimate *estimate) {
    (void)owner, (void)worker, (void)lane, (void)point, (void)estimate;
    network_runs++;
}

/* Lists A = 1 or 2 with B = 2, 4 or 8, four times over. */
static void score_spellings(progsg__job *job, void *context) {
    progsg__explore_call call = {estimator, {0}, NULL};
    call.options.keep = 1;
    progsg__round *round = progsg__round_for_lists(job, progsg__explore_begin(job, &call), 1000);
    round->share = round->tray_size;
    (void)context;
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t i = 0; i < 24; i++) {
            int32_t point[] = {1 + i % 2, 2 << i % 3};
            progsg__round_list(round, point);
        }
        network_runs = 0;
        progsg__round_score_listed(round);
        CHECK_EQUAL(network_runs, pass ? 0 : 2);
        CHECK_EQUAL(round->trays->count, 24);
        for (int32_t i = 0; i < round->trays->count; i++) {
            const progsg__candidate *scored = &round->trays->entries[i].candidate;
            progsg_estimate fresh;
            progsg_predict(estimator, scored->point, 1, &fresh);
            CHECK(fresh.cycles == scored->estimate.cycles &&
                  fresh.p_valid == scored->estimate.p_valid &&
                  fresh.area.lut == scored->estimate.area.lut);
        }
    }
}

static void a_circuit_is_scored_once(void) {
    estimator->correct = count_run;
    CHECK(progsg__job_run(NULL, 0, score_spellings, NULL, NULL, NULL));
}

/* Flags differ in few bits, and stand among zeros. */
static void every_flag_changes_the_hash(void) {
    enum { FLAGS = 43 };
    static uint64_t hashes[FLAGS * FLAGS];
    size_t count = 0;
    for (size_t a = 0; a < FLAGS; a++) {
        for (size_t b = 0; b <= a; b++) {
            float flags[FLAGS] = {0};
            flags[a] = flags[b] = 1;
            hashes[count] = progsg__hash_bytes(0, flags, sizeof flags);
            for (size_t i = 0; i < count; i++) CHECK(hashes[i] != hashes[count]);
            count++;
        }
    }
}

static void fill_memo(progsg__job *job, void *context) {
    progsg__memo memo = progsg__memo_create(job, 1e9, 16);
    (void)context;
    for (uint64_t hash = 1; hash <= 13; hash++) {
        CHECK(!progsg__memo_holds(&memo, hash));
        CHECK(memo.hashes[progsg__memo_add(&memo, hash)] == hash);
        CHECK_EQUAL(progsg__memo_holds(&memo, 1), hash <= 12);
    }
}

static void a_full_memo_starts_afresh(void) {
    CHECK(progsg__job_run(NULL, 0, fill_memo, NULL, NULL, NULL));
}

static void a_refusal_outweighs_a_tenfold_gain(void) {
    progsg__aim aim = {
        {1e6, 1e6, 1e4, 1e4}, {1e6, 1e6, 1e4, 1e4}, 0, 0.5, PROGSG__REFUSAL_COST, 0, 0, 0};
    progsg_estimate safe = {1e4, 1e4, 1e4, {1e4, 1e4, 100, 100}, 0.6, 0, PROGSG_RUN_NONE, 0};
    progsg_estimate refused = {1e3, 1e3, 1e3, {1e3, 1e3, 10, 10}, 1, 0, PROGSG_RUN_NONE, 1};
    CHECK(progsg__merit_of(&aim, &safe).cycles < progsg__merit_of(&aim, &refused).cycles);
    CHECK(progsg__merit_of(&aim, &safe).size < progsg__merit_of(&aim, &refused).size);
    aim.refusal_cost = 0;
    CHECK(progsg__merit_of(&aim, &safe).cycles > progsg__merit_of(&aim, &refused).cycles);
}

int main(void) {
    RUN(a_refusal_outweighs_a_tenfold_gain);
    progsg_estimator_options one_thread = {1};
    progsg_model *model = progsg_model_load_file("../weights/progsg-fast.bin", NULL, NULL);
    progsg_kernel *kernel = progsg_parse(source, strlen(source), NULL, NULL);
    progsg_space *space = kernel ? progsg_space_create(kernel, NULL, NULL) : NULL;
    estimator = progsg_estimator_create(model, space, &one_thread, NULL);
    if (!CHECK(estimator)) return 1;
    RUN(a_circuit_is_scored_once);
    RUN(every_flag_changes_the_hash);
    RUN(a_full_memo_starts_afresh);
    progsg_estimator_free(estimator);
    progsg_space_free(space);
    progsg_kernel_free(kernel);
    progsg_model_free(model);
    return finish();
}
