/* The papers' decoders: the encoders' pooled output in, for one design in each lane; out, its
 * totals, its odds of failing and its spread, each from an MLP of its own.
 *
 * They give no breakdown, so each total is shared among the rows as the flow rules share theirs,
 * and takes the form of the design stage's outputs. tools/train/networks/decoders.py is the same in
 * PyTorch.
 */
#ifndef PROGSG__DECODERS_H
#define PROGSG__DECODERS_H

#include "stage.h"

#define PROGSG__LARGEST_ACTIVATION 1e6f /* nothing normalises them, and they must stay finite */

typedef struct progsg__decoders {
    progsg__matrix fixed, readout;
    progsg__matrix *layers; /* [layer][output] */
    size_t layer_count, width, widest;
    const float *typical; /* the log costs that zero stands for */
    float bound;
} progsg__decoders;

/* encoded is the width of what the encoders give each row. */
PROGSG__FN const progsg__decoders *progsg__decoders_load(const progsg__blob *blob, size_t encoded) {
    progsg__decoders *decoders = PROGSG__KEEP(blob->job, progsg__decoders, 1);
    progsg__binding fixed = PROGSG__BIND(blob, "fixed_features", progsg__fixed_names);
    size_t first = progsg__blob_number(blob, "decoder_width", PROGSG__MAX_WIDTH), inputs = encoded;
    decoders->width = encoded;
    decoders->widest = PROGSG__MAX(first, encoded);
    decoders->fixed = progsg__load_matrix(blob, "", "fixed", encoded, fixed.count, &fixed);
    decoders->layer_count = progsg__blob_number(blob, "decoder_layers", 16);
    decoders->layers =
        PROGSG__KEEP(blob->job, progsg__matrix, decoders->layer_count * PROGSG__OUTPUTS);
    for (size_t i = 0; i < decoders->layer_count; i++) {
        size_t outputs = PROGSG__MAX((first >> i) / 16, 1) * 16;
        progsg__load_matrices(blob, progsg__name_in("", "decoders", (int)i).text, outputs, inputs,
                              decoders->layers + i * PROGSG__OUTPUTS, PROGSG__OUTPUTS);
        inputs = outputs;
    }
    decoders->readout = progsg__load_matrix(blob, "", "readout", PROGSG__OUTPUTS, inputs, NULL);
    decoders->typical = progsg__load_constants(blob, "typical", PROGSG__COSTS, 0, 32);
    decoders->bound = *progsg__load_constants(blob, "bound", 1, 1, 16);
    return decoders;
}

/* In job->keep. The states are [width][lane]. */
PROGSG__FN progsg__lanes progsg__decoders_lanes(progsg__job *job, const progsg__kernels *kernels,
                                                const progsg__decoders *decoders, size_t rows) {
    progsg__shape shape = {decoders->widest, 0, 1};
    return progsg__lanes_make(job, kernels, shape, rows, 0, decoders->width);
}

static void progsg__decoders_elu(float *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        x[i] = x[i] > 0 ? PROGSG__MIN(x[i], PROGSG__LARGEST_ACTIVATION) : expf(x[i]) - 1;
}

/* From lanes->states to the first row of lanes->outputs, where the costs are totals. */
PROGSG__FN void progsg__decoders_run(const progsg__decoders *decoders, const progsg__lanes *lanes) {
    const progsg__workspace *work = &lanes->work;
    size_t count = work->kernels->lanes;
    float *buffers[2] = {work->input, work->output}, *out = lanes->outputs;
    for (size_t output = 0; output < PROGSG__OUTPUTS; output++) {
        const float *x = lanes->states;
        for (size_t i = 0; i < decoders->layer_count; i++) {
            const progsg__matrix *layer = &decoders->layers[i * PROGSG__OUTPUTS + output];
            progsg__linear(work, buffers[i % 2], PROGSG__SET, layer, x, PROGSG__AS_IS);
            progsg__decoders_elu(buffers[i % 2], layer->rows * count);
            x = buffers[i % 2];
        }
        float *read = buffers[decoders->layer_count % 2];
        progsg__linear(work, read, PROGSG__SET, &decoders->readout, x, PROGSG__AS_IS);
        memcpy(out + output * count, read + output * count, count * sizeof *out);
    }
    work->kernels->soften(out, PROGSG__COSTS, decoders->bound);
    work->kernels->soften(out + PROGSG__OUT_SPREAD * count, 1, decoders->bound);
    for (size_t i = 0; i < PROGSG__COSTS * count; i++) out[i] += decoders->typical[i / count];
    work->kernels->exponentiate(out, PROGSG__OUT_SPREAD);
}

/* Turns one lane's totals into a factor on each row's costs by the rules. Where these are all but
 * nothing, the kernel's row gets some. The other rows' odds stay zero. */
PROGSG__FN void progsg__decoders_share(const progsg__lanes *lanes, size_t lane, double *costs,
                                       size_t rows) {
    size_t count = lanes->work.kernels->lanes, stride = PROGSG__TILE * count;
    float *out = lanes->outputs + lane;
    for (size_t i = 0; i < PROGSG__COSTS; i++) {
        double sum = 0;
        for (size_t row = 0; row < rows; row++) sum += costs[row * PROGSG__COSTS + i];
        if (sum < 1e-3) costs[i]++, sum++;
        float factor = (float)fmax(out[i * count] / sum, 1e-30);
        for (size_t row = 0; row < rows; row++) out[row * stride + i * count] = factor;
    }
    for (size_t row = 1; row < rows; row++)
        out[row * stride + PROGSG__OUT_SPREAD * count] = out[PROGSG__OUT_SPREAD * count];
}

#endif
