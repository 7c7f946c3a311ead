/* The network's kernels, at every level that this CPU runs, against plain double arithmetic. */
#include "../tools/src/base/file.h"
#include "../tools/src/nn/messages.h"
#include "../tools/src/nn/sequence.h"
#include "check.h"

enum { ROWS = 24, COLUMNS = 48, LANES = PROGSG__MAX_LANES };

static const progsg__kernels *kernels;
static size_t lanes;
static uint64_t seed = 1;
static float x[2 * COLUMNS * LANES], out[2 * COLUMNS * LANES], scales[2 * LANES];
static float quads[2 * COLUMNS * LANES];

static void fill(float *values, size_t count, float reach) {
    for (size_t i = 0; i < count; i++)
        values[i] = reach * ((float)random_below(&seed, 20001) / 10000 - 1);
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

/* The quads' whole numbers, through a product with the identity. */
static void read_quads(void) {
    static int8_t bytes[COLUMNS * COLUMNS];
    static float zeros[COLUMNS], ones[COLUMNS];
    static int32_t totals[COLUMNS];
    progsg__matrix identity = {COLUMNS, COLUMNS, zeros, NULL, bytes, ones, totals, NULL, NULL};
    for (size_t i = 0; i < COLUMNS; i++) ones[i] = bytes[i * COLUMNS + i] = 1, totals[i] = -128;
    kernels->product8[0](out, 0, &identity, quads, ones, PROGSG__SET);
}

static void quantising_errs_by_half_a_step(void) {
    fill(x, COLUMNS * lanes, 3);
    for (size_t i = 0; i < COLUMNS * lanes; i++) x[i] = x[i] * (float)(1 + i % lanes) + 1;
    for (int normalise = 0; normalise < 2; normalise++) {
        kernels->quantise(quads, scales, x, COLUMNS, normalise);
        read_quads();
        for (size_t lane = 0; lane < lanes; lane++) {
            int largest = 0;
            for (size_t i = 0; i < COLUMNS; i++) {
                double wanted = normalise ? normalised(i, lane) : x[i * lanes + lane];
                CHECK_NEAR(out[i * lanes + lane] * (double)scales[lane], wanted,
                           0.501 * scales[lane]);
                largest = PROGSG__MAX(largest, abs((int)out[i * lanes + lane]));
            }
            CHECK_EQUAL(largest, 127);
        }
    }
    memset(x, 0, sizeof x);
    kernels->quantise(quads, scales, x, COLUMNS, 1);
    read_quads();
    for (size_t i = 0; i < COLUMNS * lanes; i++) CHECK_EQUAL(out[i], 0);
}

static double ended(progsg__ending ending, double sum, double before) {
    return ending == PROGSG__RECTIFY      ? fmax(sum, 0)
           : ending == PROGSG__ACCUMULATE ? sum + before
                                          : sum;
}

static void float_products_match(void) {
    static float weights[ROWS * COLUMNS], bias[ROWS];
    progsg__matrix matrix = {ROWS, COLUMNS - 3, bias, weights, NULL, NULL, NULL, NULL, NULL};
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

/* Of every three channels, one is zero, one is zero but in one lane, and one is full. */
static void sparse_products_equal_dense_ones(void) {
    static float weights[ROWS * COLUMNS], bias[ROWS], dense[ROWS * LANES];
    uint32_t live[COLUMNS];
    progsg__matrix matrix = {ROWS, COLUMNS, bias, weights, NULL, NULL, NULL, NULL, NULL};
    fill(weights, ROWS * COLUMNS, 1);
    fill(bias, ROWS, 1);
    fill(x, COLUMNS * lanes, 1);
    for (size_t i = 0; i < COLUMNS * lanes; i++) {
        size_t channel = i / lanes;
        if (channel % 3 == 2 || (channel % 3 == 1 && i % lanes != channel / 3 % lanes)) x[i] = 0;
    }
    kernels->product(dense, &matrix, x, PROGSG__SET);
    kernels->sparse_product(out, &matrix, x, PROGSG__SET, live);
    for (size_t i = 0; i < ROWS * lanes; i++) CHECK_EQUAL(out[i], dense[i]);
}

/* Trials 0 to 3 use only the extremes, where a 16-bit sum would saturate. */
static int8_t trial_byte(int trial, int sign_bit) {
    return (int8_t)(trial >= 4              ? random_below(&seed, 255) - 127
                    : trial >> sign_bit & 1 ? -127
                                            : 127);
}

/* Whole numbers of which the largest is 127 are quantised to themselves. */
static void fill_quads(int trial, size_t item) {
    float *own = x + item * COLUMNS * lanes;
    for (size_t i = 0; i < COLUMNS * lanes; i++)
        own[i] = trial_byte(i < lanes ? trial % 4 : trial, 1);
    kernels->quantise((char *)quads + item * PROGSG__QUAD_BYTES(COLUMNS, lanes),
                      scales + item * lanes, own, COLUMNS, 0);
    for (size_t lane = 0; lane < lanes; lane++)
        scales[item * lanes + lane] = (lane + item) % 2 ? 1 : 2;
}

/* Trials 0 to 3 bring each sum to the limit, with pairs of 128, 128 and 2. */
static void fill_mildly(int8_t *bytes, int trial) {
    static const int8_t limits[16] = {64, 64, 127, 1, 1, 127, 1, 1, 1, 1, 64, 64};
    for (size_t i = 0; i < ROWS * COLUMNS; i += 16) {
        for (size_t k = 0; k < 16; k++)
            bytes[i + k] =
                (int8_t)(trial < 4 ? (trial & 1 ? -1 : 1) * limits[k] : trial_byte(trial, 0));
        while (trial >= 4 && !progsg__is_mild(bytes + i, 16))
            bytes[i + (size_t)random_below(&seed, 16)] /= 2;
    }
}

static void mild_rows_end_where_a_sum_could_overflow(void) {
    int8_t bytes[ROWS * COLUMNS], pairs[16] = {127, -127, 64, 64};
    fill_mildly(bytes, 0);
    CHECK(progsg__is_mild(bytes, ROWS * COLUMNS) && progsg__is_mild(pairs, 16));
    bytes[ROWS * COLUMNS - 1] = -1;
    pairs[3]++;
    CHECK(!progsg__is_mild(bytes, ROWS * COLUMNS) && !progsg__is_mild(pairs, 16));
}

static void integer_products_are_exact(void) {
    static int8_t bytes[ROWS * COLUMNS];
    static float bias[ROWS], steps[ROWS];
    static int32_t totals[ROWS], strips[PROGSG__STRIP_WORDS * PROGSG__STRIP_COUNT(ROWS, COLUMNS)];
    progsg__matrix matrix = {ROWS, COLUMNS, bias, NULL, bytes, steps, totals, strips, NULL};
    for (size_t row = 0; row < ROWS; row++) bias[row] = (float)row, steps[row] = row % 2 ? 1 : 0.5f;
    for (int run = 0; run < 80; run++) {
        int trial = run / 4, is_mild = run / 2 % 2;
        size_t items = kernels->product8_pair[is_mild] && run % 2 ? 2 : 1;
        progsg__ending ending = (progsg__ending)(trial < 4 ? PROGSG__SET : trial % 3);
        for (size_t i = 0; i < ROWS * COLUMNS; i++) bytes[i] = trial_byte(trial, 0);
        if (is_mild) fill_mildly(bytes, trial);
        progsg__strips_fill(strips, bytes, ROWS, COLUMNS);
        memset(totals, 0, sizeof totals);
        for (size_t i = 0; i < ROWS * COLUMNS; i++) totals[i / COLUMNS] -= 128 * bytes[i];
        for (size_t item = 0; item < items; item++) fill_quads(trial, item);
        for (size_t i = 0; i < 2 * ROWS * lanes; i++) out[i] = 2;
        (items == 2 ? kernels->product8_pair : kernels->product8)[is_mild](
            out, ROWS * lanes, &matrix, quads, scales, ending);
        for (size_t i = 0; i < items * ROWS * lanes; i++) {
            size_t item = i / lanes / ROWS, row = i / lanes % ROWS, lane = i % lanes;
            double sum = 0, scale = steps[row] * scales[item * lanes + lane];
            for (size_t k = 0; k < COLUMNS; k++)
                sum += bytes[row * COLUMNS + k] * (double)x[(item * COLUMNS + k) * lanes + lane];
            CHECK_EQUAL(out[i], ended(ending, sum * scale + bias[row], 2));
        }
    }
}

/* From no live channel to all of them, each live in some lanes only. */
static void rectified_products_equal_plain_ones(void) {
    enum { TALL = 32 };
    static int8_t bytes[TALL * COLUMNS], transposed[TALL * COLUMNS];
    static float bias[TALL], steps[TALL], plain[TALL * LANES];
    static int32_t totals[TALL];
    progsg__matrix matrix = {TALL, COLUMNS, bias, NULL, bytes, steps, totals, NULL, transposed};
    fill(bias, TALL, 1);
    fill(steps, TALL, 1);
    for (int live = 0; live <= COLUMNS; live++) {
        for (size_t i = 0; i < TALL * COLUMNS; i++)
            transposed[i % COLUMNS * TALL + i / COLUMNS] = bytes[i] = trial_byte(live % 8, 0);
        fill(x, COLUMNS * lanes, 3);
        for (size_t i = 0; i < COLUMNS * lanes; i++)
            if (x[i] < 0 || (int)(i / lanes * 7 % COLUMNS) >= live) x[i] = 0;
        for (size_t i = 0; i < TALL * lanes; i++) out[i] = plain[i] = (float)i;
        kernels->quantise(quads, scales, x, COLUMNS, 0);
        kernels->product8[0](plain, 0, &matrix, quads, scales, PROGSG__ACCUMULATE);
        kernels->add_rectified(out, &matrix, x, quads);
        for (size_t i = 0; i < TALL * lanes; i++) CHECK_EQUAL(out[i], plain[i]);
    }
}

static void rows_enter_and_leave_the_lanes(void) {
    static float back[COLUMNS * LANES + 1];
    for (size_t width = 1; width <= COLUMNS; width += 3) {
        for (size_t used = lanes - 1; used <= lanes; used++) {
            fill(x, used * width, 1);
            back[used * width] = 7;
            progsg__lanes_enter(kernels, out, x, used, width);
            progsg__lanes_leave(kernels, back, out, used, width);
            for (size_t i = 0; i < used * width; i++)
                CHECK(out[i % width * lanes + i / width] == x[i] && back[i] == x[i]);
            CHECK_EQUAL(back[used * width], 7);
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

/* Rows 1 and 3 attend to every row, each link with a kind of its own. */
static void attention_in_lanes_matches(void) {
    static float projected[SOURCES * PROGSG__PROJECTED(COLUMNS, LANES)], table[SOURCES][HEADS];
    static float scores[SOURCES * LANES];
    const float *sources[SOURCES], *biases[SOURCES];
    size_t span = COLUMNS * lanes, stride = PROGSG__PROJECTED(COLUMNS, lanes);
    progsg__shape shape = {COLUMNS, 16, HEADS};
    progsg__link items[2 * SOURCES];
    progsg__links links = {items, 2 * SOURCES};
    fill(projected, SOURCES * stride, 2);
    for (int s = 0; s < 2 * SOURCES; s++) {
        progsg__link link = {s < SOURCES ? 1 : 3, s % SOURCES, (s + 1) % SOURCES};
        items[s] = link;
        fill(table[link.kind], HEADS, 2);
        table[link.kind][0] += 200; /* exp of this overflows a float */
        biases[link.source] = table[link.kind];
    }
    memcpy(x, projected + stride, span * sizeof *x);
    memcpy(x + span, projected + 3 * stride, span * sizeof *x);
    kernels->attend(projected, shape, links, table[0], scores);
    for (size_t n = 0; n < 2 * lanes; n++) {
        size_t which = n / lanes, lane = n % lanes;
        for (size_t s = 0; s < SOURCES; s++) sources[s] = projected + s * stride + span + lane;
        for (size_t i = 0; i < COLUMNS; i++)
            CHECK_NEAR(projected[(1 + 2 * which) * stride + i * lanes + lane],
                       attended(x + which * span + lane, sources, biases, lanes, i), 1e-4);
    }
}

static progsg__matrix random_matrix(progsg__job *job, size_t rows, size_t columns) {
    float *values = PROGSG__TEMP(job, float, (columns + 1) * rows);
    progsg__matrix matrix = {rows, columns, values, values + rows, NULL, NULL, NULL, NULL, NULL};
    fill(values, (columns + 1) * rows, 0.3f);
    return matrix;
}

/* A sequence that fills no whole vector or tile, against one lane with a link for every pair. */
static void transform_sequence(progsg__job *job, void *context) {
    enum { LENGTH = 21, WANTED = 18 };
    progsg__transformer layer = {{COLUMNS, 32, HEADS},
                                 random_matrix(job, 3 * COLUMNS, COLUMNS),
                                 random_matrix(job, COLUMNS, COLUMNS),
                                 random_matrix(job, 32, COLUMNS),
                                 random_matrix(job, COLUMNS, 32),
                                 PROGSG__TEMP(job, float, HEADS)};
    progsg__workspace work =
        progsg__workspace_make(job, &job->scratch, kernels, layer.shape, LENGTH, 0);
    progsg__sequence sequence = progsg__sequence_make(job, kernels, COLUMNS, LENGTH);
    float *rows = PROGSG__TEMP(job, float, LENGTH *COLUMNS);
    float *states = PROGSG__TEMP(job, float, LENGTH *COLUMNS *lanes);
    progsg__links links = {NULL, 0};
    (void)context;
    for (int i = 0; i < LENGTH * LENGTH; i++)
        progsg__links_add(job, &links, i / LENGTH, i % LENGTH, 0);
    fill(rows, LENGTH * COLUMNS, 1);
    progsg__lane_put(states, lanes, rows, LENGTH * COLUMNS);
    float unwanted = rows[WANTED * COLUMNS];
    progsg__transform(&work, &layer, states, LENGTH, links);
    progsg__transform_sequence(&work, &sequence, &layer, rows, WANTED);
    for (size_t i = 0; i < WANTED * COLUMNS; i++) CHECK_NEAR(rows[i], states[i * lanes], 1e-4);
    CHECK_EQUAL(rows[WANTED * COLUMNS], unwanted);
}

static void attention_within_a_sequence_matches(void) {
    CHECK(progsg__job_run(NULL, 0, transform_sequence, NULL, NULL, NULL));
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
        RUN(sparse_products_equal_dense_ones);
        RUN(integer_products_are_exact);
        RUN(mild_rows_end_where_a_sum_could_overflow);
        if (kernels->add_rectified) RUN(rectified_products_equal_plain_ones);
        RUN(rows_enter_and_leave_the_lanes);
        RUN(attention_in_lanes_matches);
        RUN(attention_within_a_sequence_matches);
        RUN(attention_along_links_matches);
    }
    puts("no other level runs here");
    RUN(every_half_decodes);
    RUN(a_stored_blob_of_format_1_opens);
    return finish();
}
