/* Bounds one integer unknown, a dependence's distance, under linear equations and inequalities.
 *
 * Equations are solved exactly by Euclid's steps. The other unknowns then go by Fourier-Motzkin
 * elimination, with each row tightened to integers. A row that is too large or finds no room is
 * dropped, so the answer may admit a distance that cannot occur, but never excludes one that can.
 */
#ifndef PROGSG__SOLVE_H
#define PROGSG__SOLVE_H

#include "form.h"

enum {
    PROGSG__SOLVE_COLUMNS = 48, /* the constant, the distance, then the other unknowns */
    PROGSG__SOLVE_ROWS = 160,
    PROGSG__SOLVE_STRIDES = 8,
    PROGSG__SOLVE_LARGEST = 1 << 30
};

/* The sum is zero, or at least zero. */
typedef struct progsg__solve_row {
    int64_t at[PROGSG__SOLVE_COLUMNS];
    int32_t is_equation;
} progsg__solve_row;

typedef struct progsg__solver {
    progsg__solve_row rows[PROGSG__SOLVE_ROWS], taken[PROGSG__SOLVE_ROWS];
    int32_t count, columns, is_empty;
    int64_t strides[PROGSG__SOLVE_STRIDES][3]; /* [0] + [1] * distance is a multiple of [2] */
    int32_t stride_count;
} progsg__solver;

PROGSG__FN void progsg__solve_reset(progsg__solver *solver) {
    solver->count = solver->is_empty = solver->stride_count = 0;
    solver->columns = 2;
}

/* Divides a row by its common factor. Returns 0 if nothing is left to keep. */
static int progsg__solve_tighten(progsg__solver *solver, progsg__solve_row *row) {
    int64_t divisor = 0, *at = row->at;
    for (int32_t c = 1; c < solver->columns && divisor != 1; c++)
        if (at[c]) divisor = progsg__form_gcd(at[c], divisor);
    if (!divisor) {
        solver->is_empty |= row->is_equation ? at[0] != 0 : at[0] < 0;
        return 0;
    }
    int64_t rest = divisor > 1 ? at[0] % divisor : 0;
    solver->is_empty |= row->is_equation && rest;
    for (int32_t c = 0; c < solver->columns; c++) {
        if (divisor > 1) at[c] = at[c] / divisor - (!c && rest < 0);
        if (at[c] > PROGSG__SOLVE_LARGEST || at[c] < -PROGSG__SOLVE_LARGEST) return 0;
    }
    return 1;
}

static int progsg__solve_is_parallel(const progsg__solver *solver, const progsg__solve_row *a,
                                     const progsg__solve_row *b, int64_t sign) {
    for (int32_t c = solver->columns - 1; c > 0; c--)
        if (a->at[c] != sign * b->at[c]) return 0;
    return 1;
}

/* Columns past the solver's must be zero. Two opposite inequalities that touch are an equation. */
PROGSG__FN void progsg__solve_add(progsg__solver *solver, progsg__solve_row *row) {
    if (!progsg__solve_tighten(solver, row)) return;
    for (int32_t i = 0; i < solver->count && !row->is_equation; i++) {
        progsg__solve_row *other = &solver->rows[i];
        if (other->is_equation) continue;
        if (progsg__solve_is_parallel(solver, row, other, -1)) {
            solver->is_empty |= row->at[0] + other->at[0] < 0;
            other->is_equation = row->at[0] + other->at[0] == 0;
            if (other->is_equation) return;
        } else if (progsg__solve_is_parallel(solver, row, other, 1)) {
            if (other->at[0] <= row->at[0]) return;
            *other = solver->rows[--solver->count];
            i--;
        }
    }
    if (solver->count < PROGSG__SOLVE_ROWS) solver->rows[solver->count++] = *row;
}

/* Moves the rows that have an unknown to `taken`, and returns how many. */
static int32_t progsg__solve_take(progsg__solver *solver, int32_t column) {
    int32_t count = 0;
    for (int32_t i = solver->count - 1; i >= 0; i--) {
        if (!solver->rows[i].at[column]) continue;
        solver->taken[count++] = solver->rows[i];
        if (i < --solver->count) solver->rows[i] = solver->rows[solver->count];
    }
    return count;
}

/* Adds the positive multiple of a, plus a multiple of b, that lacks an unknown. */
static void progsg__solve_combine(progsg__solver *solver, const progsg__solve_row *a,
                                  const progsg__solve_row *b, int32_t column) {
    progsg__solve_row row;
    int64_t x = llabs(b->at[column]);
    int64_t y = b->at[column] < 0 ? a->at[column] : -a->at[column];
    for (int32_t c = 0; c < solver->columns; c++) row.at[c] = x * a->at[c] + y * b->at[c];
    row.is_equation = a->is_equation;
    progsg__solve_add(solver, &row);
}

/* Takes one step with an equation. Returns 0 if it has no unknown but the distance. */
static int progsg__solve_equation(progsg__solver *solver, const progsg__solve_row *found) {
    int32_t pivot = 0, unknowns = 0;
    for (int32_t c = 2; c < solver->columns; c++) {
        if (!found->at[c]) continue;
        unknowns++;
        if (!pivot || llabs(found->at[c]) <= llabs(found->at[pivot])) pivot = c;
    }
    if (!pivot) return 0;
    progsg__solve_row equation = *found;
    int64_t factor = equation.at[pivot];
    int32_t count = progsg__solve_take(solver, pivot);
    int is_ready = unknowns == 1 || llabs(factor) == 1;
    for (int32_t i = 0; i < count; i++) {
        progsg__solve_row *row = &solver->taken[i];
        if (is_ready) {
            progsg__solve_combine(solver, row, &equation, pivot);
            continue;
        }
        for (int32_t c = 2; c < solver->columns; c++) /* a change of variable that shrinks it */
            if (c != pivot) row->at[c] -= equation.at[c] / factor * row->at[pivot];
        progsg__solve_add(solver, row);
    }
    if (is_ready && llabs(factor) > 1 && solver->stride_count < PROGSG__SOLVE_STRIDES) {
        int64_t *stride = solver->strides[solver->stride_count++];
        stride[0] = equation.at[0];
        stride[1] = equation.at[1];
        stride[2] = factor;
    }
    return 1;
}

/* The unknown whose elimination loses least and adds the fewest rows, or 0 if none is left. */
static int32_t progsg__solve_cheapest(const progsg__solver *solver) {
    int32_t best = 0, best_cost = 0;
    for (int32_t c = 2; c < solver->columns; c++) {
        int32_t sides[2] = {0, 0}, is_scaled[2] = {0, 0};
        for (int32_t i = 0; i < solver->count; i++) {
            int64_t factor = solver->rows[i].at[c];
            sides[factor < 0] += factor != 0;
            is_scaled[factor < 0] |= llabs(factor) > 1;
        }
        int32_t cost = sides[0] * sides[1] + 10000 * (is_scaled[0] && is_scaled[1]);
        if (!(sides[0] + sides[1]) || (best && cost >= best_cost)) continue;
        best = c;
        best_cost = cost;
    }
    return best;
}

static void progsg__solve_project(progsg__solver *solver) {
    for (int steps = 0; steps < 1000 && !solver->is_empty; steps++) {
        int32_t i = 0, is_solving = 0;
        for (; i < solver->count && !is_solving; i++)
            is_solving =
                solver->rows[i].is_equation && progsg__solve_equation(solver, &solver->rows[i]);
        if (is_solving) continue;
        int32_t column = progsg__solve_cheapest(solver);
        if (!column) return;
        int32_t count = progsg__solve_take(solver, column);
        for (i = 0; i < count; i++)
            for (int32_t j = 0; j < count && solver->taken[i].at[column] > 0; j++)
                if (solver->taken[j].at[column] < 0)
                    progsg__solve_combine(solver, &solver->taken[i], &solver->taken[j], column);
    }
    solver->count = 0;
}

/* Narrows the distance's bounds. Returns 0 if no distance within them is possible. */
PROGSG__FN int progsg__solve_distance(progsg__solver *solver, int64_t *least, int64_t *most) {
    progsg__solve_project(solver);
    for (int32_t i = 0; i < solver->count; i++) {
        const progsg__solve_row *row = &solver->rows[i];
        int64_t edge = -row->at[0] * row->at[1];
        if (row->at[1] > 0 || row->is_equation) *least = PROGSG__MAX(*least, edge);
        if (row->at[1] < 0 || row->is_equation) *most = PROGSG__MIN(*most, edge);
    }
    for (int tries = 0; tries < 1024 && !solver->is_empty && *least <= *most; tries++, ++*least) {
        int64_t misses = 0;
        for (int32_t i = 0; i < solver->stride_count; i++)
            misses |=
                (solver->strides[i][0] + solver->strides[i][1] * *least) % solver->strides[i][2];
        if (!misses) break;
    }
    return !solver->is_empty && *least <= *most;
}

#endif
