/* A beam: the best designs so far by some weights, best first, no two of them alike. Of designs
 * that lie close together only the best stays, so the others lie in other valleys of the space. */
#ifndef PROGSG__BEAM_H
#define PROGSG__BEAM_H

#include "moves.h"

/* In the ranking, this is what a pragma costs, so that idle ones do not pile up. */
#define PROGSG__BEAM_PRAGMA_COST (PROGSG__PRAGMA_COST / 8)

typedef struct progsg__member {
    progsg__parent parent;
    uint64_t identity;
    double score;
} progsg__member;

typedef struct progsg__beam {
    const progsg__search *search;
    progsg__weights weights;
    int32_t radius;          /* designs that are at most this far apart are alike */
    progsg__member *members; /* capacity + 1, each with its storage */
    int32_t count, width, capacity;
} progsg__beam;

/* width may rise up to capacity. */
PROGSG__FN progsg__beam progsg__beam_create(progsg__job *job, const progsg__search *search,
                                            progsg__weights weights, int32_t radius, int32_t width,
                                            int32_t capacity) {
    progsg__beam beam = {search, weights, radius, NULL, 0, width, capacity};
    beam.members = PROGSG__TEMP(job, progsg__member, capacity + 1);
    for (int32_t i = 0; i <= capacity; i++)
        beam.members[i].parent =
            progsg__parent_create(job, search, PROGSG__TEMP(job, int32_t, search->size));
    return beam;
}

/* A tile or partition counts 1, a factor that is at most doubled 2, and any other difference 4. */
static int32_t progsg__beam_distance(const progsg__parameter *parameter, int32_t a, int32_t b) {
    if (parameter->kind == PROGSG__PARAMETER_TILE || parameter->array >= 0) return 1;
    return a > 0 && b > 0 && a - b <= b && b - a <= a ? 2 : 4;
}

static int progsg__beam_alike(const progsg__beam *beam, const progsg__member *a,
                              const progsg__member *b) {
    const int32_t *left = a->parent.point, *right = b->parent.point;
    int32_t distance = 0;
    if (a->identity == b->identity) return 1;
    for (int32_t p = 0; p < beam->search->size && distance <= beam->radius; p++)
        if (left[p] != right[p])
            distance +=
                progsg__beam_distance(&beam->search->space->parameters[p], left[p], right[p]);
    return distance <= beam->radius;
}

PROGSG__FN double progsg__beam_score(const progsg__beam *beam, const progsg__candidate *candidate) {
    return progsg__merit_score(candidate->merit, &beam->weights) +
           PROGSG__BEAM_PRAGMA_COST * candidate->pragmas;
}

/* Where the design belongs, or -1 if it is too poor or like a better one. */
PROGSG__FN int32_t progsg__beam_place(const progsg__beam *beam, const progsg__member *design) {
    int32_t place = 0;
    if (beam->count == beam->width && beam->members[beam->count - 1].score <= design->score)
        return -1;
    for (; place < beam->count && beam->members[place].score <= design->score; place++)
        if (progsg__beam_alike(beam, &beam->members[place], design)) return -1;
    return place;
}

/* Copies the design in, if it has a place, and drops the poorer ones that are like it. */
PROGSG__FN void progsg__beam_offer(progsg__beam *beam, const progsg__member *design) {
    progsg__member *members = beam->members;
    int32_t place = progsg__beam_place(beam, design), kept = place;
    if (place < 0) return;
    for (int32_t i = place; i < beam->count; i++) {
        if (progsg__beam_alike(beam, &members[i], design)) continue;
        progsg__member stays = members[i];
        members[i] = members[kept];
        members[kept++] = stays;
    }
    progsg__member added = {members[kept].parent, design->identity, design->score};
    progsg__parent_copy(beam->search, &added.parent, &design->parent);
    memmove(members + place + 1, members + place, (size_t)(kept - place) * sizeof added);
    members[place] = added;
    beam->count = PROGSG__MIN(kept + 1, beam->width);
}

/* The better ones more often. */
PROGSG__FN const progsg__parent *progsg__beam_draw(const progsg__beam *beam, progsg__mover *mover) {
    double share = progsg__draw_share(mover);
    return &beam->members[(int32_t)(share * share * beam->count)].parent;
}

#endif
