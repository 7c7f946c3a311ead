/* For a model whose encoders or decoders read pragma values: a design in; out, in one lane, what
 * the design stage or the decoders start from. After the first, no design allocates. */
#ifndef PROGSG__READER_H
#define PROGSG__READER_H

#include "../base/replay.h"
#include "model.h"

/* One thread's. */
typedef struct progsg__reader {
    const progsg_model *model;
    const progsg_kernel *kernel;
    const float *fixed;   /* [row][PROGSG__FIXED_FEATURES] */
    const float *encoded; /* the encoders' output, if they read no pragma; otherwise NULL */
    progsg__term *slots;  /* of the last design */
    float *lane;          /* where its states go; NULL in the rehearsal */
    progsg__replay replay;
} progsg__reader;

PROGSG__FN int progsg__model_reads_designs(const progsg_model *model) {
    return model->encoder &&
           (model->encoder->parts & (PROGSG__WITH_PRAGMAS | PROGSG__WITH_DECODERS));
}

/* The mean over the rows of the encoders' output for the reader's design, in the job's scratch.
 * Pragma values that the encoders did not read enter the blocks here. */
PROGSG__FN float *progsg__reader_pool(const progsg__reader *reader, const progsg__encoding *run,
                                      const float *encoded) {
    size_t width = run->width, rows = run->rows;
    float *pooled = progsg__encode_rows(run, 3, width);
    float *blocks = progsg__encode_rows(run, rows, width);
    for (size_t row = 0; row < rows; row++)
        memcpy(blocks + row * width, encoded + 3 * row * width, width * sizeof *blocks);
    if (reader->encoded) {
        progsg__encoding late = *run;
        late.slots = reader->slots;
        progsg__encode_pragmas(&late, blocks);
        progsg__normalise_rows(&run->work, blocks, blocks, rows, width);
    }
    for (size_t row = 0; row < rows; row++)
        progsg__row_add(pooled, 1 / (float)rows, blocks + row * width, width);
    memcpy(pooled + width, encoded + width, 2 * width * sizeof *pooled);
    return pooled;
}

static void progsg__reader_body(progsg__job *job, void *context) {
    const progsg__reader *reader = (const progsg__reader *)context;
    const progsg_model *model = reader->model;
    const progsg__decoders *decoders = model->decoders;
    progsg__encoding run =
        progsg__encoding_begin(job, model->kernels, model->encoder, reader->kernel, reader->slots);
    const float *encoded = reader->encoded ? reader->encoded : progsg__encode(&run), *states;
    size_t count = decoders ? decoders->width : run.rows * model->stage.shape.width;
    if (decoders) {
        progsg__workspace work =
            progsg__workspace_make(job, &job->scratch, model->kernels, model->encoder->shape, 0,
                                   PROGSG__MAX(count, decoders->fixed.columns));
        float *sum = progsg__encode_rows(&run, 1, count);
        progsg__linear_rows(&work, sum, &decoders->fixed, reader->fixed, 1, PROGSG__AS_IS);
        progsg__row_add(sum, 1, progsg__reader_pool(reader, &run, encoded), count);
        states = sum;
    } else {
        states = progsg__stage_fold(job, model->kernels, &model->stage, reader->fixed, encoded,
                                    run.rows);
    }
    if (reader->lane) progsg__lane_put(reader->lane, model->kernels->lanes, states, count);
}

/* Rehearses a design without pragmas. The result, in job->keep, is for progsg__reader_copy. */
PROGSG__FN const progsg__reader *progsg__reader_make(progsg__job *job, const progsg_model *model,
                                                     const progsg_kernel *kernel,
                                                     const float *fixed) {
    size_t rows = (size_t)progsg__row_count(kernel->facts);
    progsg__reader *reader = PROGSG__KEEP(job, progsg__reader, 1);
    reader->model = model;
    reader->kernel = kernel;
    reader->fixed = fixed;
    reader->slots = PROGSG__TEMP(job, progsg__term, rows * PROGSG__ROW_SLOTS);
    progsg__slots_fill(kernel->facts, NULL, reader->slots);
    if (!(model->encoder->parts & PROGSG__WITH_PRAGMAS)) {
        progsg__encoding run =
            progsg__encoding_begin(job, model->kernels, model->encoder, kernel, NULL);
        float *encoded = PROGSG__KEEP(job, float, rows * 3 * run.width);
        memcpy(encoded, progsg__encode(&run), rows * 3 * run.width * sizeof *encoded);
        reader->encoded = encoded;
    }
    reader->replay = progsg__replay_rehearse(job, progsg__reader_body, reader);
    return reader;
}

/* In job->keep. */
PROGSG__FN progsg__reader *progsg__reader_copy(progsg__job *job, const progsg__reader *original) {
    int32_t rows = progsg__row_count(original->kernel->facts);
    progsg__reader *reader = PROGSG__KEEP(job, progsg__reader, 1);
    *reader = *original;
    reader->slots = PROGSG__KEEP(job, progsg__term, rows * PROGSG__ROW_SLOTS);
    reader->replay = progsg__replay_equip(job, original->replay);
    return reader;
}

PROGSG__FN void progsg__reader_read(progsg__reader *reader, const progsg__design *design,
                                    float *lane) {
    progsg__slots_fill(reader->kernel->facts, design, reader->slots);
    reader->lane = lane;
    progsg__replay_run(&reader->replay, reader, NULL);
}

#endif
