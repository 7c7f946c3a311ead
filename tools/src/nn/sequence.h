/* A transformer layer on a sequence of plain rows that all attend to each other. The positions
 * stand side by side in the lanes, so one sequence fills them. */
#ifndef PROGSG__SEQUENCE_H
#define PROGSG__SEQUENCE_H

#include "layers.h"

/* Temporaries, beside a workspace with a row for each group. */
typedef struct progsg__sequence {
    size_t length, groups; /* positions, and the vectors that they take */
    float *states;         /* [group][width][lane] */
    float *offers;         /* [position][key, value] */
    float *scores;
} progsg__sequence;

/* In the job's scratch. */
PROGSG__FN progsg__sequence progsg__sequence_make(progsg__job *job, const progsg__kernels *kernels,
                                                  size_t width, size_t length) {
    size_t lanes = kernels->lanes, padded = length + PROGSG__MAX_LANES;
    progsg__sequence sequence;
    sequence.length = length;
    sequence.groups = (length + lanes - 1) / lanes;
    sequence.states = progsg__push_vectors(job, &job->scratch, sequence.groups, width * lanes);
    sequence.offers = progsg__push_vectors(job, &job->scratch, padded, 2 * width);
    sequence.scores = progsg__push_vectors(job, &job->scratch, padded, lanes);
    return sequence;
}

/* Updates the first `wanted` rows of x, and leaves the others as they are. */
PROGSG__FN void progsg__transform_sequence(const progsg__workspace *work,
                                           const progsg__sequence *sequence,
                                           const progsg__transformer *layer, float *x,
                                           size_t wanted) {
    const progsg__kernels *kernels = work->kernels;
    size_t lanes = kernels->lanes, width = layer->shape.width, span = width * lanes;
    size_t groups = sequence->groups, wanted_groups = (wanted + lanes - 1) / lanes;
    size_t stride = PROGSG__PROJECTED(width, lanes);
    float *states = sequence->states;
    memset(states + (groups - 1) * span, 0, span * sizeof *states); /* for its spare lanes */
    for (size_t group = 0; group < groups; group++)
        progsg__lanes_enter(kernels, states + group * span, x + group * span,
                            PROGSG__MIN(lanes, sequence->length - group * lanes), width);
    progsg__transform_project(work, layer, states, groups);
    for (size_t group = 0; group < groups; group++)
        kernels->leave(sequence->offers + 2 * group * span, work->projected + group * stride + span,
                       2 * width);
    for (size_t group = 0; group < wanted_groups; group++)
        kernels->attend_all(work->projected + group * stride, layer->shape, sequence->offers,
                            sequence->length, sequence->scores);
    progsg__transform_finish(work, layer, states, wanted_groups);
    for (size_t group = 0; group < wanted_groups; group++)
        progsg__lanes_leave(kernels, x + group * span, states + group * span,
                            PROGSG__MIN(lanes, wanted - group * lanes), width);
}

#endif
