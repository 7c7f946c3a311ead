/* What a search aims at, and how good an estimate is by that measure.
 * All merits are natural logarithms, so sums of them weigh ratios. Lower is better. */
#ifndef PROGSG__MERIT_H
#define PROGSG__MERIT_H

#include "../base/format.h"

#define PROGSG__LEAST_P_VALID 0.5
#define PROGSG__RISK_WEIGHT 0.25
/* One in fifty designs with a refusal finishes. Among millions, a search would otherwise find those
 * that the network mistakes for valid. */
#define PROGSG__REFUSAL_COST 4.0
#define PROGSG__BOLD_EXCESS 0.7 /* twice the budget */
#define PROGSG__BOLD_WEIGHT 1.0
#define PROGSG__TIE_WEIGHT                                                 \
    0.0144 /* doubling the lesser concern costs as much as 1% of the other \
            */

typedef struct progsg__aim {
    progsg_area capacity, budget;
    double goal; /* cycles; 0: none */
    double least_p_valid;
    double refusal_cost; /* added to both cycles and size, so that it counts for any aim */
    int pareto;
    double optimism; /* the share of its interval by which a design counts as faster */
    int bold;        /* a near miss, and any chance of failing, count as risk */
} progsg__aim;

typedef struct progsg__merit {
    float cycles;
    float size;   /* the mean share of the device's four resources */
    float risk;   /* of being refused, weighted */
    float excess; /* by how much it misses the budget, goal and least p_valid; 0 if it fits */
} progsg__merit;

typedef struct progsg__weights {
    double cycles, size, excess;
} progsg__weights;

/* Counts are compared as they are printed: rounded. */
static double progsg__merit_excess(double used, double allowed) {
    used = floor(used + 0.5);
    return used > allowed ? 1e-6 + log((used + 1) / (allowed + 1)) : 0;
}

PROGSG__FN progsg__merit progsg__merit_of(const progsg__aim *aim, const progsg_estimate *estimate) {
    const progsg_area *used = &estimate->area, *all = &aim->capacity, *budget = &aim->budget;
    double p_valid = PROGSG__MAX(estimate->p_valid, 1e-12);
    double shares = used->lut / (all->lut + 1) + used->ff / (all->ff + 1) +
                    used->dsp / (all->dsp + 1) + used->bram / (all->bram + 1);
    double excess = progsg__merit_excess(used->lut, budget->lut) +
                    progsg__merit_excess(used->ff, budget->ff) +
                    progsg__merit_excess(used->dsp, budget->dsp) +
                    progsg__merit_excess(used->bram, budget->bram);
    if (aim->goal > 0) excess += progsg__merit_excess(estimate->cycles, aim->goal);
    double gamble = aim->bold ? PROGSG__MIN(excess, PROGSG__BOLD_EXCESS) : 0;
    excess -= gamble;
    if (p_valid < aim->least_p_valid && !aim->bold)
        excess += 1e-6 + log(aim->least_p_valid / p_valid);
    progsg__merit merit;
    merit.cycles = (float)log(estimate->cycles + 1e-3);
    if (aim->optimism > 0)
        merit.cycles -= (float)(aim->optimism * (log(estimate->cycles_high + 1e-3) - merit.cycles));
    merit.size = (float)log(shares / 4 + 1e-6);
    merit.risk = (float)(PROGSG__BOLD_WEIGHT * gamble - PROGSG__RISK_WEIGHT * log(p_valid));
    float refused = (float)(aim->refusal_cost * (double)estimate->refusals);
    merit.cycles += refused;
    merit.size += refused;
    merit.excess = (float)excess;
    return merit;
}

/* The weights that rank designs which fit. */
PROGSG__FN progsg__weights progsg__aim_weights(const progsg__aim *aim) {
    int seeks_small = aim->goal > 0 && !aim->pareto;
    progsg__weights weights;
    weights.cycles = seeks_small ? PROGSG__TIE_WEIGHT : 1;
    weights.size = seeks_small ? 1 : PROGSG__TIE_WEIGHT;
    weights.excess = 0;
    return weights;
}

/* A design that misses by a hair is still clearly worse than one that fits. */
PROGSG__FN double progsg__merit_score(progsg__merit merit, const progsg__weights *weights) {
    double miss = merit.excess > 0 ? 0.05 + merit.excess : 0;
    return weights->cycles * merit.cycles + weights->size * merit.size + merit.risk +
           weights->excess * miss;
}

#endif
