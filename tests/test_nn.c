/* The network's kernels, at every level that this CPU runs, against plain double arithmetic. */
#include "../tools/src/base/file.h"
#include "../tools/src/nn/messages.h"
#include "check.h"

enum { ROWS = 24, COLUMNS = 48, LANES = PROGSG__MAX_LANES };

static const progsg__kernels *kernels;
static size_t lanes;
static uint64_t seed = 1;
static float x[COLUMNS * LANES], out[COLUMNS * LANES], scale[LANES];
static int8_t quads[COLUMNS * LANES];

static void fill(float *values, size_t count, float reach) {
    for (size_t i = 0; i < count; i++)
        values[i] = reach * ((float)random_below(&seed, 20001) / 10000 - 1);
}

static int8_t *quad_at(size_t channel, size_t lane) {
    return &quads[(channel / 4 * lanes + lane) * 4 + channel % 4];
}

static double normalised(size_t channel, size_t lane) {
    double mean = 0, variance = 0;
    for (size_t i = 0; i < COLUMNS; i++) mean += x[i * lanes + lane] / (double)COLUMNS;
    for (size_t i = 0; i < COLUMNS; i++) variance += pow(x[i * lanes + lane] - mean, 2) / COLUMNS;
    return (x[channel * lanes + lane] - mean) / sqrt(variance + 1e-5);
}

static void exp_is_accurate_and_bounded(void) {
    for (int step = -700; step <= 700; step++) {
        for (size_t i = 0; i < lanes; i++) out[i] = x[i] = (float)step / 10 + (float)i / 173;
        kernels->exponentiate(out, 1);
        for (size_t i = 0; i < lanes; i++)
            CHECK_NEAR(out[i] / exp(fmax(-60, fmin(x[i], 60))), 1, abs(step) < 60 ? 1e-6 : 1e-5);
    }
}

static void softening_keeps_within_its_bound(void) {
    fill(x, 8 * lanes, 50);
    memcpy(out, x, sizeof out);
    kernels->soften(out, 8, 6);
    for (size_t i = 0; i < 8 * lanes; i++) CHECK_NEAR(out[i], x[i] / hypot(1, x[i] / 6.0), 1e-5);
}

static void each_lane_is_normalised_alone(void) {
    fill(x, COLUMNS * lanes, 3);
    for (size_t i = 0; i < COLUMNS * lanes; i++) x[i] += (float)(i % lanes);
    kernels->normalise(out, x, COLUMNS);
    for (size_t i = 0; i < COLUMNS * lanes; i++)
        CHECK_NEAR(out[i], normalised(i / lanes, i % lanes), 1e-5);
}

static void quantising_errs_by_half_a_step(void) {
    fill(x, COLUMNS * lanes, 3);
    for (size_t i = 0; i < COLUMNS * lanes; i++) x[i] = x[i] * (float)(1 + i % lanes) + 1;
    for (int normalise = 0; normalise < 2; normalise++) {
        kernels->quantise(quads, scale, x, COLUMNS, normalise);
        for (size_t lane = 0; lane < lanes; lane++) {
            int largest = 0;
            for (size_t i = 0; i < COLUMNS; i++) {
                double wanted = normalise ? normalised(i, lane) : x[i * lanes + lane];
                CHECK_NEAR(*quad_at(i, lane) * (double)scale[lane], wanted, 0.501 * scale[lane]);
                largest = PROGSG__MAX(largest, abs(*quad_at(i, lane)));
            }
            CHECK_EQUAL(largest, 127);
        }
    }
    memset(x, 0, sizeof x);
    kernels->quantise(quads, scale, x, COLUMNS, 1);
    for (size_t i = 0; i < COLUMNS * lanes; i++) CHECK_EQUAL(quads[i], 0);
}

static double ended(progsg__ending ending, double sum, double before) {
    return ending == PROGSG__RECTIFY      ? fmax(sum, 0)
           : ending == PROGSG__ACCUMULATE ? sum + before
                                          : sum;
}

static void float_products_match(void) {
    static float weights[ROWS * COLUMNS], bias[ROWS];
    progsg__matrix matrix = {ROWS, COLUMNS - 3, bias, weights, NULL, NULL, NULL};
    fill(weights, ROWS * COLUMNS, 1);
    fill(bias, ROWS, 1);
    fill(x, COLUMNS * lanes, 1);
    for (int ending = PROGSG__SET; ending <= PROGSG__ACCUMULATE; ending++) {
        for (size_t i = 0; i < ROWS * lanes; i++) out[i] = 2;
        kernels->product(out, &matrix, x, (progsg__ending)ending);
        for (size_t i = 0; i < ROWS * lanes; i++) {
            double sum = bias[i / lanes];
            for (size_t k = 0; k < matrix.columns; k++)
                sum += (double)weights[i / lanes * matrix.columns + k] * x[k * lanes + i % lanes];
            CHECK_NEAR(out[i], ended((progsg__ending)ending, sum, 2), 1e-5);
        }
    }
}

/* Trials 0 to 3 use only the extremes, where a 16-bit sum would saturate. */
static int8_t trial_byte(int trial, int sign_bit) {
    return (int8_t)(trial >= 4              ? random_below(&seed, 255) - 127
                    : trial >> sign_bit & 1 ? -127
                                            : 127);
}

static void integer_products_are_exact(void) {
    static int8_t bytes[ROWS * COLUMNS];
    static float bias[ROWS], scales[ROWS];
    static int32_t totals[ROWS];
    progsg__matrix matrix = {ROWS, COLUMNS, bias, NULL, bytes, scales, totals};
    for (size_t row = 0; row < ROWS; row++)
        bias[row] = (float)row, scales[row] = row % 2 ? 1 : 0.5f;
    for (size_t lane = 0; lane < lanes; lane++) scale[lane] = lane % 2 ? 1 : 2;
    for (int trial = 0; trial < 20; trial++) {
        progsg__ending ending = (progsg__ending)(trial < 4 ? PROGSG__SET : trial % 3);
        memset(totals, 0, sizeof totals);
        for (size_t i = 0; i < ROWS * COLUMNS; i++)
            totals[i / COLUMNS] -= 128 * (bytes[i] = trial_byte(trial, 0));
        for (size_t i = 0; i < COLUMNS * lanes; i++) quads[i] = trial_byte(trial, 1), out[i] = 2;
        kernels->product8(out, &matrix, quads, scale, ending);
        for (size_t i = 0; i < ROWS * lanes; i++) {
            size_t row = i / lanes, lane = i % lanes;
            double sum = 0;
            for (size_t k = 0; k < COLUMNS; k++)
                sum += bytes[row * COLUMNS + k] * *quad_at(k, lane);
            CHECK_EQUAL(out[i], ended(ending, sum * scales[row] * scale[lane] + bias[row], 2));
        }
    }
}

enum { HEADS = 3, HEAD = COLUMNS / HEADS, SOURCES = 5 };

/* One channel of attention. Consecutive channels are `step` floats apart. */
static double attended(const float *query, const float **offers, const float **biases, size_t step,
                       size_t channel) {
    size_t head = channel / HEAD;
    double sum = 0, total = 0;
    for (size_t s = 0; s < SOURCES; s++) {
        double score = biases ? biases[s][head] : 0;
        for (size_t i = head * HEAD; i < (head + 1) * HEAD; i++)
            score += (double)query[i * step] * offers[s][i * step] / sqrt((double)HEAD);
        total += exp(score);
        sum += exp(score) * offers[s][(COLUMNS + channel) * step];
    }
    return sum / total;
}

static void attention_in_lanes_matches(void) {
    static float offers[SOURCES][2 * COLUMNS * LANES], table[SOURCES][HEADS],
        scores[SOURCES * LANES];
    const float *sources[SOURCES], *biases[SOURCES];
    progsg__attention attention = {COLUMNS, HEADS, SOURCES, sources, biases, scores};
    fill(x, COLUMNS * lanes, 2);
    for (size_t s = 0; s < SOURCES; s++) {
        fill(offers[s], 2 * COLUMNS * lanes, 2);
        fill(table[s], HEADS, 2);
        table[s][0] += 200; /* exp of this overflows a float */
        sources[s] = offers[s], biases[s] = table[s];
    }
    kernels->attend(out, x, &attention);
    for (size_t lane = 0; lane < lanes; lane++) {
        for (size_t s = 0; s < SOURCES; s++) sources[s] = offers[s] + lane;
        for (size_t i = 0; i < COLUMNS; i++)
            CHECK_NEAR(out[i * lanes + lane], attended(x + lane, sources, biases, lanes, i), 1e-4);
    }
}

/* Row 1 attends to every source, row 2 to one, and row 0 to none. */
static void pass_messages(progsg__job *job, void *context) {
    static float queries[3 * COLUMNS], sums[3 * COLUMNS], kinds[2 * COLUMNS];
    static float offers[SOURCES][2 * COLUMNS], shifted[SOURCES][2 * COLUMNS];
    const float *sources[SOURCES];
    progsg__messages messages = {{COLUMNS, 16, HEADS}, sums, queries, COLUMNS, 3, offers[0],
                                 2 * COLUMNS,          kinds};
    progsg__links links = {NULL, 0};
    (void)context;
    fill(queries, 3 * COLUMNS, 2);
    fill(kinds, 2 * COLUMNS, 1);
    memset(sums, 0, sizeof sums);
    for (int s = 0; s < SOURCES; s++) {
        fill(offers[s], 2 * COLUMNS, 2);
        for (int i = 0; i < 2 * COLUMNS; i++)
            shifted[s][i] = offers[s][i] + kinds[s % 2 * COLUMNS + i % COLUMNS];
        sources[s] = shifted[s];
        progsg__links_add(job, &links, 1, s, s % 2);
        if (s == 3) progsg__links_add(job, &links, 2, s, s % 2);
    }
    progsg__pass_messages(job, kernels, &messages, links);
    for (size_t i = 0; i < COLUMNS; i++) {
        CHECK_EQUAL(sums[i], 0);
        CHECK_NEAR(sums[COLUMNS + i], attended(queries + COLUMNS, sources, NULL, 1, i), 1e-5);
        CHECK_NEAR(sums[2 * COLUMNS + i], shifted[3][COLUMNS + i], 1e-5);
    }
}

static void attention_along_links_matches(void) {
    CHECK(progsg__job_run(NULL, 0, pass_messages, NULL, NULL, NULL));
}

static void every_half_decodes(void) {
    for (int half = 0; half < 65536; half++) {
        uint8_t bytes[2] = {(uint8_t)half, (uint8_t)(half >> 8)};
        progsg__tensor tensor = {"", PROGSG__FLOAT16, 1, 1, bytes};
        int exponent = half >> 10 & 31, fraction = half & 1023;
        double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
        float value;
        CHECK_EQUAL(progsg__tensor_half(&tensor, 0, &value), exponent != 31);
        CHECK_EQUAL(value, half >> 15 ? -size : size);
    }
}

static void read_stored_blob(progsg__job *job, void *context) {
    size_t size;
    float second;
    const char *file = progsg__file_read(job, "blob-v1.bin", &size);
    progsg__blob blob = progsg__blob_open(job, NULL, file, size);
    const progsg__tensor *bias = progsg__blob_find(&blob, "bias");
    const progsg__tensor *up = progsg__blob_find(&blob, "layers.0.up.weight");
    (void)context;
    CHECK_TEXT(progsg__blob_text(&blob, "targets"), "one\ntwo");
    if (!CHECK(bias && up && blob.tensor_count == 2)) return;
    CHECK(bias->type == PROGSG__FLOAT16 && bias->rows == 1 && bias->columns == 2);
    CHECK(progsg__tensor_half(bias, 1, &second) && second == -0.25f);
    /* 1 and -1/2: the scale 1/127, then 127 and -64. */
    CHECK(up->type == PROGSG__INT8 && memcmp(up->data, "\x04\x02\x01\x3C\x7F\xC0", 6) == 0);
}

static void a_stored_blob_of_format_1_opens(void) {
    CHECK(progsg__job_run(NULL, 0, read_stored_blob, NULL, NULL, NULL));
}

int main(void) {
    for (int level = 0; level < PROGSG__LEVELS; level++) {
        if (kernels == progsg__kernels_up_to(level)) continue;
        kernels = progsg__kernels_up_to(level);
        lanes = kernels->lanes;
        printf("%s; ", kernels->name);
        RUN(exp_is_accurate_and_bounded);
        RUN(softening_keeps_within_its_bound);
        RUN(each_lane_is_normalised_alone);
        RUN(quantising_errs_by_half_a_step);
        RUN(float_products_match);
        RUN(integer_products_are_exact);
        RUN(attention_in_lanes_matches);
        RUN(attention_along_links_matches);
    }
    puts("no other level runs here");
    RUN(every_half_decodes);
    RUN(a_stored_blob_of_format_1_opens);
    return finish();
}
