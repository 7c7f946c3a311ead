/* The values that a pragma's clause, and so a parameter, can take, and their spelling in keys.
 * A value is a number from 0, a word below 0, or below the words a partition with its factor. */
#ifndef PROGSG__VALUE_H
#define PROGSG__VALUE_H

#include "design.h"

enum {
    PROGSG__VALUE_NA = -1,     /* empty: Merlin's bare pragma; in Vitis no pragma, or no clause */
    PROGSG__VALUE_SPACES = -2, /* Vitis's bare pragma, as the published keys spell it */
    PROGSG__VALUE_ON = -3,     /* the same, readably */
    PROGSG__VALUE_OFF = -4,
    PROGSG__VALUE_FLATTEN = -5,
    PROGSG__VALUE_COMPLETE = -6,
    PROGSG__VALUE_CYCLIC = -7,
    PROGSG__VALUE_BLOCK = -8,
    PROGSG__VALUE_INVALID = INT32_MIN,
    PROGSG__MAX_FACTOR = 1 << 24
};

static const char *const progsg__value_words[] = {"NA",      "   ",      "on",     "off",
                                                  "flatten", "complete", "cyclic", "block"};

/* What a value stands for in its pragma. */
typedef enum progsg__role {
    PROGSG__ROLE_MERLIN_PIPELINE, /* pipeline auto{} */
    PROGSG__ROLE_MERLIN_FACTOR,   /* parallel or tile factor=auto{}, and II */
    PROGSG__ROLE_PIPELINE,        /* from here on Vitis's */
    PROGSG__ROLE_UNROLL,          /* unroll auto{} */
    PROGSG__ROLE_UNROLL_FACTOR,
    PROGSG__ROLE_PARTITION, /* the type, or the type with its factor */
    PROGSG__ROLE_FACTOR,    /* of a partition, and II */
    PROGSG__ROLE_DIMENSION
} progsg__role;

/* A partition such as cyclic4. type is PROGSG__VALUE_CYCLIC or PROGSG__VALUE_BLOCK. */
PROGSG__FN int32_t progsg__value_banked(int32_t type, int32_t factor) {
    return type - 2 * factor;
}

/* The factor within a value such as cyclic4; 0 for any other. */
PROGSG__FN int32_t progsg__value_banks(int32_t value) {
    return value < PROGSG__VALUE_BLOCK ? (PROGSG__VALUE_CYCLIC - value) / 2 : 0;
}

/* The value without such a factor. */
PROGSG__FN int32_t progsg__value_word(int32_t value) {
    return value + 2 * progsg__value_banks(value);
}

PROGSG__FN char progsg__value_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* Whether the size bytes of text are word, in any case. */
PROGSG__FN int progsg__value_spells(const char *text, size_t size, const char *word) {
    size_t at = 0;
    while (at < size && word[at] && progsg__value_lower(text[at]) == progsg__value_lower(word[at]))
        at++;
    return at == size && !word[at];
}

/* Whether word is one of list's, which spaces divide, in any case. */
PROGSG__FN int progsg__value_among(const char *word, const char *list) {
    for (; *list; list += strspn(list, " ")) {
        size_t size = strcspn(list, " ");
        if (progsg__value_spells(list, size, word)) return 1;
        list += size;
    }
    return 0;
}

/* Gives PROGSG__VALUE_INVALID for text that is no value. */
PROGSG__FN int32_t progsg__value_read(const char *text, size_t size) {
    size_t letters = 0;
    int32_t number = 0;
    while (letters < size && (text[letters] < '0' || text[letters] > '9')) letters++;
    for (size_t at = letters; at < size; at++) {
        if (text[at] < '0' || text[at] > '9') return PROGSG__VALUE_INVALID;
        number = number * 10 + (text[at] - '0');
        if (number > PROGSG__MAX_FACTOR) return PROGSG__VALUE_INVALID;
    }
    if (!letters) return size ? number : (int32_t)PROGSG__VALUE_NA;
    for (int32_t word = PROGSG__VALUE_NA; word >= PROGSG__VALUE_BLOCK; word--) {
        if (!progsg__value_spells(text, letters, progsg__value_words[-1 - word])) continue;
        if (letters == size) return word;
        if (number && word <= PROGSG__VALUE_CYCLIC) return progsg__value_banked(word, number);
    }
    return PROGSG__VALUE_INVALID;
}

PROGSG__FN void progsg__write_value(progsg__writer *out, int32_t value) {
    if (value < 0) progsg__write(out, "%s", progsg__value_words[-1 - progsg__value_word(value)]);
    if (value >= 0 || progsg__value_banks(value))
        progsg__write_integer(out, value < 0 ? progsg__value_banks(value) : value);
}

/* Whether the value means anything in that role. */
PROGSG__FN int progsg__role_takes(progsg__role role, int32_t value) {
    if (value == PROGSG__VALUE_INVALID) return 0;
    if (value == PROGSG__VALUE_NA) return role != PROGSG__ROLE_MERLIN_FACTOR;
    int is_switch = value <= PROGSG__VALUE_SPACES && value >= PROGSG__VALUE_OFF;
    switch (role) {
    case PROGSG__ROLE_MERLIN_PIPELINE:
        return value == PROGSG__VALUE_OFF || value == PROGSG__VALUE_FLATTEN;
    case PROGSG__ROLE_PIPELINE: return is_switch;
    case PROGSG__ROLE_UNROLL: return is_switch || value > 0 || value == PROGSG__VALUE_COMPLETE;
    case PROGSG__ROLE_UNROLL_FACTOR: return value > 0 || value == PROGSG__VALUE_COMPLETE;
    case PROGSG__ROLE_PARTITION:
        return value == PROGSG__VALUE_OFF || value <= PROGSG__VALUE_COMPLETE;
    case PROGSG__ROLE_DIMENSION: return value >= 0;
    default: return value > 0;
    }
}

/* The same in words, for messages. */
PROGSG__FN const char *progsg__role_values(progsg__role role) {
    static const char *const texts[] = {
        "off, NA (the bare pragma) or flatten",
        "a positive whole number up to 16777216",
        "on (or three spaces), off or NA (no pragma)",
        "on (or three spaces), off or NA (no pragma)",
        "a positive whole number up to 16777216, complete or NA",
        "cyclic, block, complete, off, NA, or a type with its factor such as cyclic4",
        "a positive whole number up to 16777216, or NA",
        "a dimension from 1, 0 for all, or NA"};
    return texts[role];
}

#endif
