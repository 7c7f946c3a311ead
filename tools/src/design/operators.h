/* The hardware behind one operation: its delay at the target's clock, and its area.
 * Cores are the large units that a tool shares between operations; the rest is plain logic. */
#ifndef PROGSG__OPERATORS_H
#define PROGSG__OPERATORS_H

#include "traits.h"

/* Floating-point cores come in pairs: single precision, then double. */
enum {
    PROGSG__CORE_ADD = 0,
    PROGSG__CORE_MUL = 2,
    PROGSG__CORE_DIV = 4,
    PROGSG__CORE_COMPARE = 6,
    PROGSG__CORE_CONVERT = 8,
    PROGSG__CORE_SQRT = 10,
    PROGSG__CORE_EXP = 12,
    PROGSG__CORE_LOG = 14,
    PROGSG__CORE_POW = 16,
    PROGSG__CORE_TRIG = 18,
    PROGSG__CORES = 20
};

typedef struct progsg__core {
    double cycles[4]; /* from operands to a usable result, at 3.33, 4, 5 and 10 ns */
    double lut, ff, dsp;
} progsg__core;

static const progsg__core progsg__cores[PROGSG__CORES] = {
    {{7, 6, 4, 3}, 210, 320, 2},        {{7, 5, 5, 3}, 700, 550, 3},
    {{4, 3, 3, 2}, 100, 140, 3},        {{7, 5, 5, 3}, 150, 350, 8},
    {{12, 11, 9, 7}, 760, 500, 0},      {{30, 22, 21, 13}, 3200, 2000, 0},
    {{2, 2, 1, 1}, 70, 60, 0},          {{2, 2, 1, 1}, 120, 130, 0},
    {{4, 3, 3, 2}, 250, 200, 0},        {{4, 3, 3, 2}, 400, 300, 0},
    {{12, 11, 9, 7}, 450, 350, 0},      {{29, 21, 20, 11}, 1800, 1200, 0},
    {{17, 13, 11, 7}, 900, 450, 7},     {{28, 21, 19, 11}, 2100, 1200, 26},
    {{17, 13, 11, 7}, 500, 500, 13},    {{34, 28, 22, 14}, 1900, 1700, 61},
    {{40, 32, 26, 16}, 2500, 2200, 13}, {{80, 64, 50, 28}, 8000, 9000, 56},
    {{44, 36, 28, 18}, 2800, 1800, 12}, {{60, 50, 40, 26}, 6000, 4500, 85},
};

typedef struct progsg__hardware {
    double cycles;   /* fractions chain within a cycle */
    double lut, dsp; /* of plain logic; a core's are in its table */
    int32_t core;    /* -1: plain logic */
} progsg__hardware;

static double progsg__core_cycles(int32_t core, double clock_ns) {
    static const double clocks[4] = {3.33, 4, 5, 10};
    const double *cycles = progsg__cores[core].cycles;
    if (clock_ns <= clocks[0]) return cycles[0] * clocks[0] / clock_ns;
    for (int i = 1; i < 4; i++) {
        if (clock_ns > clocks[i]) continue;
        double part = (clock_ns - clocks[i - 1]) / (clocks[i] - clocks[i - 1]);
        return cycles[i - 1] + part * (cycles[i] - cycles[i - 1]);
    }
    return cycles[3] * clocks[3] / clock_ns;
}

static int32_t progsg__core_of(const progsg__op *op) {
    int32_t wide = op->bits > 32;
    switch (op->code) {
    case PROGSG__OP_ADD: return op->is_float ? PROGSG__CORE_ADD + wide : -1;
    case PROGSG__OP_MUL: return op->is_float ? PROGSG__CORE_MUL + wide : -1;
    case PROGSG__OP_DIV: return op->is_float ? PROGSG__CORE_DIV + wide : -1;
    case PROGSG__OP_COMPARE: return op->is_float ? PROGSG__CORE_COMPARE + wide : -1;
    case PROGSG__OP_CONVERT:
    case PROGSG__OP_ROUND: return PROGSG__CORE_CONVERT + wide;
    case PROGSG__OP_SQRT: return PROGSG__CORE_SQRT + wide;
    case PROGSG__OP_EXP: return PROGSG__CORE_EXP + wide;
    case PROGSG__OP_LOG: return PROGSG__CORE_LOG + wide;
    case PROGSG__OP_POW: return PROGSG__CORE_POW + wide;
    case PROGSG__OP_TRIG: return PROGSG__CORE_TRIG + wide;
    default: return -1;
    }
}

static double progsg__operand_bits(const progsg__op *ops, const progsg__op *op, int k) {
    if (op->in[k] < 0) return op->bits;
    const progsg__op *operand = &ops[op->in[k]];
    return fmin(op->bits, operand->code == PROGSG__OP_CONSTANT ? log2(2 + fabs(operand->constant))
                                                               : operand->bits);
}

/* A DSP slice multiplies 27 by 18 bits, and a truncated product needs the lower triangle alone. */
static double progsg__multiplier_slices(double narrow, double wide, double result) {
    double parts = ceil(result / 17.5);
    return narrow <= 9 && wide <= 18
               ? 0
               : fmin(ceil(narrow / 18) * ceil(wide / 27), parts * (parts + 1) / 2);
}

/* The fewest powers of two whose sums and differences give a constant operand; 64 if it is none. */
static int progsg__operand_terms(const progsg__op *ops, const progsg__op *op, int k) {
    if (op->in[k] < 0 || ops[op->in[k]].code != PROGSG__OP_CONSTANT) return 64;
    int terms = 0;
    for (uint64_t rest = (uint64_t)fmin(fabs(ops[op->in[k]].constant), 1e18); rest; rest >>= 1) {
        terms += (int)(rest & 1);
        rest += (rest & 3) == 3;
    }
    return terms;
}

PROGSG__FN progsg__hardware progsg__hardware_of(const progsg__op *ops, const progsg__op *op,
                                                const progsg__traits *traits, double clock_ns) {
    progsg__hardware unit = {0, 0, 0, progsg__core_of(op)};
    double bits = op->bits, ns = 0;
    if (unit.core >= 0) {
        double cycles = progsg__core_cycles(unit.core, clock_ns) * traits->float_scale;
        unit.cycles = fmax(1, floor(cycles + 0.5));
        return unit;
    }
    switch (op->code) {
    case PROGSG__OP_LOAD: unit.cycles = traits->load_cycles; break;
    case PROGSG__OP_STORE: unit.cycles = traits->store_cycles; break;
    case PROGSG__OP_ADD: ns = 0.6 + bits / 100, unit.lut = bits + 7; break;
    case PROGSG__OP_COMPARE: ns = 0.6 + bits / 120, unit.lut = bits / 2 + 4; break;
    case PROGSG__OP_SHIFT: ns = 1.1, unit.lut = 3 * bits; break;
    case PROGSG__OP_LOGIC: ns = 0.25, unit.lut = bits; break;
    case PROGSG__OP_SELECT: ns = 0.35, unit.lut = bits; break;
    case PROGSG__OP_MUL: {
        if (progsg__operand_terms(ops, op, 0) <= 2 || progsg__operand_terms(ops, op, 1) <= 2) {
            ns = 0.6 + bits / 100, unit.lut = bits + 7; /* two shifts and an adder */
            break;
        }
        double a = progsg__operand_bits(ops, op, 0), b = progsg__operand_bits(ops, op, 1);
        ns = 1 + (a + b) / 26, unit.dsp = progsg__multiplier_slices(fmin(a, b), fmax(a, b), bits);
        unit.lut = unit.dsp > 0 ? 1 + 10 * (unit.dsp - 1) : a * b * 0.6;
        break;
    }
    case PROGSG__OP_DIV: unit.cycles = bits + 3, unit.lut = 1.7 * bits * bits; break;
    default: break;
    }
    /* Tools keep 27% of the period for routing. */
    unit.cycles += ns * traits->logic_scale / (0.73 * clock_ns);
    return unit;
}

#endif
