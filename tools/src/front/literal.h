/* The values of literals, and arithmetic on constants, for both #if and the parser.
 *
 * An integer is held in 64 bits, extended from its type's width by its signedness. Arithmetic
 * wraps; what has no value, such as a division by zero, is reported as not constant. */
#ifndef PROGSG__LITERAL_H
#define PROGSG__LITERAL_H

#include "lex.h"
#include "syntax.h"

typedef struct progsg__literal {
    int32_t is_real, bits, is_unsigned;
    int64_t integer;
    double real;
} progsg__literal;

/* Gives the operators' spellings their precedence and meaning. */
static void progsg__literal_name_operators(progsg__lex_table *words) {
    /* In the order of progsg__operator, from ADD. */
    static const char texts[][3] = {"+", "-", "*",  "/", "%",  "<<", ">>", "&",  "|",
                                    "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"};
    static const uint8_t levels[] = {9, 9, 10, 10, 10, 8, 8, 5, 3, 4, 7, 7, 7, 7, 6, 6, 2, 1};
    for (int i = 0; i < PROGSG__COUNT(texts); i++) {
        progsg__lex_entry *word = progsg__lex_word(words, texts[i]);
        word->precedence = levels[i];
        word->op = PROGSG__DO_ADD + i;
        if (word->op > PROGSG__DO_XOR) continue;
        char compound[4];
        progsg__writer out = progsg__writer_make(compound, sizeof compound);
        progsg__write(&out, "%s=", texts[i]);
        progsg__lex_word(words, compound)->op = word->op;
    }
}

static int progsg__literal_compares(progsg__operator op) {
    return op >= PROGSG__DO_LT && op <= PROGSG__DO_NE;
}

static int progsg__literal_shifts(progsg__operator op) {
    return op == PROGSG__DO_SHL || op == PROGSG__DO_SHR;
}

static int64_t progsg__literal_wrap(uint64_t value, int32_t bits, int is_unsigned) {
    if (bits < 64) {
        uint64_t high = ~(uint64_t)0 << bits;
        value = !is_unsigned && (value & high >> 1 & ~high) ? value | high : value & ~high;
    }
    return value >> 63 ? -(int64_t)~value - 1 : (int64_t)value;
}

/* order is negative, zero or positive. */
static int progsg__literal_holds(progsg__operator op, int order) {
    switch (op) {
    case PROGSG__DO_LT: return order < 0;
    case PROGSG__DO_LE: return order <= 0;
    case PROGSG__DO_GT: return order > 0;
    case PROGSG__DO_GE: return order >= 0;
    case PROGSG__DO_EQ: return order == 0;
    default: return order != 0;
    }
}

/* a op b in 64 bits. Returns 0 if that has no value. */
static int progsg__literal_apply(progsg__operator op, int64_t a, int64_t b, int is_unsigned,
                                 int64_t *out) {
    uint64_t x = (uint64_t)a, y = (uint64_t)b, result;
    if ((op == PROGSG__DO_DIV || op == PROGSG__DO_MOD) && !b) return 0;
    if (progsg__literal_shifts(op) && y > 63) return 0;
    switch (op) {
    case PROGSG__DO_ADD: result = x + y; break;
    case PROGSG__DO_SUB: result = x - y; break;
    case PROGSG__DO_MUL: result = x * y; break;
    case PROGSG__DO_DIV: result = is_unsigned ? x / y : b == -1 ? 0 - x : (uint64_t)(a / b); break;
    case PROGSG__DO_MOD: result = is_unsigned ? x % y : b == -1 ? 0 : (uint64_t)(a % b); break;
    case PROGSG__DO_SHL: result = x << y; break;
    case PROGSG__DO_SHR: result = is_unsigned || a >= 0 ? x >> y : ~(~x >> y); break;
    case PROGSG__DO_AND: result = x & y; break;
    case PROGSG__DO_OR: result = x | y; break;
    case PROGSG__DO_XOR: result = x ^ y; break;
    case PROGSG__DO_AND_THEN: result = x && y; break;
    case PROGSG__DO_OR_ELSE: result = x || y; break;
    default:
        result = (uint64_t)progsg__literal_holds(op, is_unsigned ? (x > y) - (x < y)
                                                                 : (a > b) - (a < b));
    }
    *out = progsg__literal_wrap(result, 64, 0);
    return 1;
}

/* Reads one character of a quoted literal, and moves *cursor past it. */
static uint32_t progsg__literal_character(const char **cursor) {
    const char *at = *cursor, *letters = "abefnrtv";
    uint32_t value = (uint8_t)*at++;
    if (value == '\\' && *at) {
        int base = *at == 'x' || *at == 'u' || *at == 'U' ? 16 : 8;
        int most = *at == 'u' ? 4 : base == 16 ? 8 : 3;
        if (base == 8 && progsg__number_digit(*at) >= 8) {
            const char *letter = strchr(letters, *at);
            value = (uint8_t)(letter ? "\a\b\x1B\f\n\r\t\v"[letter - letters] : *at);
            at++;
        } else {
            at += base == 16;
            for (value = 0; most-- && progsg__number_digit(*at) < base; at++)
                value = value * (uint32_t)base + (uint32_t)progsg__number_digit(*at);
        }
    }
    *cursor = at;
    return value;
}

static int progsg__literal_quoted(const progsg__lex_entry *word, progsg__literal *out) {
    const char *at = strchr(word->text, '\'') + 1, *end = word->text + word->size - 1;
    uint32_t value = 0;
    int count = 0;
    for (; at < end; count++) value = value << 8 | progsg__literal_character(&at);
    out->integer = progsg__literal_wrap(value, count == 1 && word->text[0] == '\'' ? 8 : 32, 0);
    return count > 0;
}

static int progsg__literal_real(const char *text, progsg__literal *out) {
    const char *suffix = text + progsg__number_real(text, strlen(text), &out->real);
    out->is_real = 1;
    out->bits = *suffix == 'f' ? 32 : 64;
    if (out->bits == 32) out->real = (double)(float)PROGSG__MIN(out->real, (double)FLT_MAX);
    return !*suffix || progsg__lex_find(suffix, strlen(suffix), "f l");
}

/* text is in lower case, without digit separators. */
static int progsg__literal_number(const char *text, progsg__literal *out) {
    int base = text[0] != '0' ? 10 : text[1] == 'x' ? 16 : text[1] == 'b' ? 2 : 8;
    if (strpbrk(text, base == 16 ? ".p" : ".e")) return progsg__literal_real(text, out);
    const char *first = text + (base == 16 || base == 2 ? 2 : 0), *at = first;
    uint64_t value = 0;
    for (; progsg__number_digit(*at) < base; at++) {
        uint64_t digit = (uint64_t)progsg__number_digit(*at);
        if (value > (UINT64_MAX - digit) / (uint64_t)base) return 0;
        value = value * (uint64_t)base + digit;
    }
    int has_u = strchr(at, 'u') != NULL;
    uint64_t most = has_u || base != 10 ? UINT32_MAX : (uint32_t)INT32_MAX;
    out->bits = strchr(at, 'l') || value > most ? 64 : 32;
    out->is_unsigned = has_u || value >> (out->bits - 1);
    out->integer = progsg__literal_wrap(value, 64, 0);
    return at > first && (!*at || progsg__lex_find(at, strlen(at), "u l ul lu ll ull llu"));
}

/* The value and C type of a number or character. */
static progsg__literal progsg__literal_read(progsg__job *job, const progsg__lexeme *lexeme) {
    progsg__literal literal = {0, 32, 0, 0, 0};
    char text[256] = "";
    size_t size = 0;
    const char *at = lexeme->word->text;
    for (; *at && size + 1 < sizeof text; at++)
        if (*at != '\'') text[size++] = progsg__lex_lower(*at);
    if (lexeme->word->kind == PROGSG__LEX_CHAR ? !progsg__literal_quoted(lexeme->word, &literal)
                                               : *at || !progsg__literal_number(text, &literal))
        progsg__fail(job, PROGSG_BAD_SOURCE, &lexeme->place,
                     "%s is not a valid constant of at most 64 bits", lexeme->word->text);
    return literal;
}

#endif
