/* The lexer: the bytes of a file, as saved, to preprocessing tokens (lexemes).
 *
 * It takes any line ending, line splices, a byte-order mark, no-break spaces and any bytes in
 * comments, and never rewrites the text, so offsets hold for the file as it is. Spellings are
 * interned: equal text is one object, on which later passes hang what a name means. */
#ifndef PROGSG__LEX_H
#define PROGSG__LEX_H

#include "../base/job.h"
#include "../base/number.h"

/* The front end's limits. Nesting counts the parser's own recursion: blocks, brackets, macro
 * arguments, calls, and declarations that rest on others. */
enum {
    PROGSG__MAX_FILE_BYTES = 16 << 20,
    PROGSG__MAX_INCLUDED_BYTES = 128 << 20,
    PROGSG__MAX_INCLUDE_DEPTH = 64,
    PROGSG__MAX_LEXEMES = 2000000,
    PROGSG__MAX_EXPANSION = 20000000, /* lexemes that macros move, in all */
    PROGSG__MAX_NESTING = 200,
    PROGSG__MAX_EXPRESSION_DEPTH = 512,
    PROGSG__MAX_TYPE_DEPTH = 32,
    PROGSG__MAX_LISTED = 1024 /* parameters, fields, clauses, or declarations of one name */
};

typedef enum progsg__lex_kind {
    PROGSG__LEX_END,
    PROGSG__LEX_NAME,
    PROGSG__LEX_NUMBER,
    PROGSG__LEX_CHAR,
    PROGSG__LEX_STRING,
    PROGSG__LEX_PUNCT,
    PROGSG__LEX_OTHER /* a stray character, or a quote that its line does not close */
} progsg__lex_kind;

typedef enum progsg__lex_role {
    PROGSG__WORD_FREE, /* C++'s own keywords too, since C programs use them as names */
    PROGSG__WORD_KEYWORD,
    PROGSG__WORD_BASIC,     /* int, unsigned, ... */
    PROGSG__WORD_SPECIFIER, /* const, static, ... */
    PROGSG__WORD_TAG,       /* struct, union, enum */
    PROGSG__WORD_ATTRIBUTE  /* with the parentheses after it */
} progsg__lex_role;

typedef struct progsg__lex_entry {
    const char *text;
    int32_t size;
    uint32_t hash;
    progsg__lex_kind kind;
    progsg__lex_role role;
    int32_t precedence, op; /* of a binary operator; op also of a compound assignment */
    struct progsg__macro *macro;
    int32_t parameter;               /* while a macro is being defined: its position, from 1 */
    struct progsg__header *header;   /* when the text is a path */
    struct progsg__meaning *binding; /* in the innermost block */
    struct progsg__entity *entities; /* at file level */
    struct progsg__label *label;
    struct progsg__writes *writes;
    int32_t is_opened; /* named by a `using` */
    int32_t marks;     /* 1 << flow, for each flow whose pragma makes it the top function */
} progsg__lex_entry;

typedef struct progsg__lexeme {
    progsg__lex_entry *word;
    progsg__place place;
    int32_t end;  /* the offset after it, or after the use of the macro that it came from */
    int32_t link; /* in a macro: a parameter, from 1; afterwards the parser's, from 1 */
    uint8_t spaced, starts_line;
    uint8_t painted; /* a macro's name that may no longer be expanded */
    uint8_t packing; /* the `#pragma pack` in force, or 0 */
} progsg__lexeme;

typedef struct progsg__lexemes {
    progsg__lexeme *items;
    int32_t count, capacity;
} progsg__lexemes;

typedef struct progsg__lex_table {
    progsg__job *job;
    progsg__lex_entry **slots;
    int32_t count, capacity;
} progsg__lex_table;

typedef struct progsg__lexer {
    progsg__lex_table *words;
    const progsg__file *file;
    int32_t at;
    int32_t line, counted; /* the line of offset `counted` */
    int32_t starts_line;
} progsg__lexer;

static int progsg__lex_is(const progsg__lexeme *lexeme, const char *text) {
    return lexeme->word->text[0] == text[0] && strcmp(lexeme->word->text, text) == 0;
}

/* The position of text among the space-separated words of list, from 1; 0 if it is absent. */
static int progsg__lex_find(const char *text, size_t size, const char *list) {
    for (int position = 1; *list; position++) {
        size_t length = 0;
        while (list[length] && list[length] != ' ') length++;
        if (length == size && *list == *text && memcmp(list, text, size) == 0) return position;
        list += length + (list[length] != 0);
    }
    return 0;
}

static int progsg__lex_among(const progsg__lexeme *lexeme, const char *list) {
    return progsg__lex_find(lexeme->word->text, (size_t)lexeme->word->size, list);
}

static int progsg__lex_is_name(const progsg__lexeme *lexeme) {
    return lexeme->word->kind == PROGSG__LEX_NAME && lexeme->word->role == PROGSG__WORD_FREE;
}

/* The scanner renames C++'s `operator` after its sign, as in "operator +". */
static int progsg__lex_is_operator(const progsg__lexeme *lexeme) {
    const char *text = lexeme->word->text;
    return strncmp(text, "operator", 8) == 0 && (!text[8] || text[8] == ' ');
}

/* Makes room for one more item in a stack, which unlike progsg__grow's arrays also shrinks. */
static void *progsg__lex_reserve(progsg__job *job, void *items, int32_t count, int32_t *capacity,
                                 size_t size) {
    if (count < *capacity) return items;
    *capacity = count ? 2 * count : 16;
    void *larger = progsg__push(job, &job->scratch, (size_t)*capacity, size);
    return count ? memcpy(larger, items, (size_t)count * size) : larger;
}

static void progsg__lex_append(progsg__job *job, progsg__lexemes *list, progsg__lexeme lexeme) {
    list->items = (progsg__lexeme *)progsg__lex_reserve(job, list->items, list->count,
                                                        &list->capacity, sizeof lexeme);
    list->items[list->count++] = lexeme;
}

static progsg__lex_entry **progsg__lex_slot(const progsg__lex_table *words, const char *text,
                                            int32_t size, uint32_t hash) {
    for (uint32_t at = hash ^ hash >> 15;; at++) {
        progsg__lex_entry **slot = &words->slots[at & (uint32_t)(words->capacity - 1)];
        if (!*slot || ((*slot)->hash == hash && (*slot)->size == size &&
                       memcmp((*slot)->text, text, (size_t)size) == 0))
            return slot;
    }
}

static void progsg__lex_rehash(progsg__lex_table *words) {
    progsg__lex_table old = *words;
    words->capacity = old.capacity ? 2 * old.capacity : 1024;
    words->slots = PROGSG__TEMP(words->job, progsg__lex_entry *, words->capacity);
    for (int32_t i = 0; i < old.capacity; i++) {
        progsg__lex_entry *word = old.slots[i];
        if (word) *progsg__lex_slot(words, word->text, word->size, word->hash) = word;
    }
}

/* A new spelling's kind is END until the lexer meets it. */
static progsg__lex_entry *progsg__lex_intern(progsg__lex_table *words, const char *text,
                                             size_t size) {
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size; i++) hash = (hash ^ (uint8_t)text[i]) * 16777619u;
    if (2 * words->count >= words->capacity) progsg__lex_rehash(words);
    progsg__lex_entry **slot = progsg__lex_slot(words, text, (int32_t)size, hash);
    if (*slot) return *slot;
    progsg__lex_entry *word = PROGSG__TEMP(words->job, progsg__lex_entry, 1);
    word->text = (const char *)memcpy(PROGSG__TEMP(words->job, char, size + 1), text, size);
    word->size = (int32_t)size;
    word->hash = hash;
    words->count++;
    return *slot = word;
}

static progsg__lex_entry *progsg__lex_word(progsg__lex_table *words, const char *text) {
    return progsg__lex_intern(words, text, strlen(text));
}

/* A lexeme that ends a list, at the place of another. */
static progsg__lexeme progsg__lex_end(progsg__lex_table *words, progsg__lexeme beside) {
    beside.word = progsg__lex_word(words, "");
    beside.link = 0;
    return beside;
}

/* The first offset from `at` that is not in a line splice. */
static int32_t progsg__lex_unsplice(const char *text, int32_t at) {
    while (text[at] == '\\') {
        int32_t after = at + 1;
        while (text[after] == ' ' || text[after] == '\t') after++;
        if (text[after] != '\n' && text[after] != '\r') break;
        at = after + 1 + (text[after] == '\r' && text[after + 1] == '\n');
    }
    return at;
}

/* The offset of the character after the one at `at`. */
static int32_t progsg__lex_step(const char *text, int32_t at) {
    return progsg__lex_unsplice(text, at + 1);
}

static int progsg__lex_ends_line(char c) {
    return c == '\n' || c == '\r' || c == 0;
}

/* The length of the blank at text: also a no-break or zero-width space, or a byte-order mark. */
static int32_t progsg__lex_blank(const char *text) {
    if (!(*text & 0x80))
        return *text == ' ' || (*text && *text < ' ' && strchr("\t\v\f\x1A", *text));
    if (*text == '\xA0') return 1;
    if (strncmp(text, "\xC2\xA0", 2) == 0) return 2;
    int wide = strncmp(text, "\xEF\xBB\xBF", 3) == 0 || strncmp(text, "\xE2\x80\x8B", 3) == 0 ||
               strncmp(text, "\xE3\x80\x80", 3) == 0;
    return wide ? 3 : 0;
}

static int progsg__lex_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static char progsg__lex_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + 32 : c);
}

static int progsg__lex_in_name(const char *text) {
    char c = progsg__lex_lower(*text);
    return (c >= 'a' && c <= 'z') || progsg__lex_is_digit(c) || c == '_' || c == '$' ||
           ((c & 0x80) && !progsg__lex_blank(text));
}

static progsg__place progsg__lex_place(progsg__lexer *lexer, int32_t at) {
    const char *text = lexer->file->text;
    for (; lexer->counted < at; lexer->counted++) {
        char c = text[lexer->counted];
        lexer->line += c == '\n' || (c == '\r' && text[lexer->counted + 1] != '\n');
    }
    progsg__place place = {lexer->file, at, lexer->line};
    return place;
}

/* Skips blanks and comments, and line ends too unless in_line. Returns whether there were any. */
static int progsg__lex_skip(progsg__lexer *lexer, int in_line) {
    const char *text = lexer->file->text;
    for (int skipped = 0;; skipped = 1) {
        int32_t at = lexer->at = progsg__lex_unsplice(text, lexer->at);
        int32_t blank = progsg__lex_blank(text + at);
        int32_t second = text[at] == '/' ? progsg__lex_step(text, at) : at;
        if (blank) {
            at += blank;
        } else if (text[at] && progsg__lex_ends_line(text[at]) && !in_line) {
            lexer->starts_line = 1;
            at++;
        } else if (second > at && text[second] == '/') {
            while (!progsg__lex_ends_line(text[at])) at = progsg__lex_step(text, at);
        } else if (second > at && text[second] == '*') {
            at = second + 1;
            while (text[at] && !(text[at] == '*' && text[progsg__lex_step(text, at)] == '/')) at++;
            if (!text[at]) {
                progsg__place place = progsg__lex_place(lexer, lexer->at);
                progsg__fail(lexer->words->job, PROGSG_BAD_SOURCE, &place,
                             "this comment is never closed; add '*/'");
            }
            at = progsg__lex_step(text, at) + 1;
        } else {
            return skipped;
        }
        lexer->at = at;
    }
}

/* The scanners take a lexeme's first offset and return the one after its last character. */

static int32_t progsg__lex_quoted(const char *text, int32_t at, progsg__lex_kind *kind) {
    char quote = text[at];
    int escaped = 0;
    for (at = progsg__lex_step(text, at); !progsg__lex_ends_line(text[at]);
         at = progsg__lex_step(text, at)) {
        if (text[at] == quote && !escaped) {
            *kind = quote == '"' ? PROGSG__LEX_STRING : PROGSG__LEX_CHAR;
            return at + 1;
        }
        escaped = !escaped && text[at] == '\\';
    }
    *kind = PROGSG__LEX_OTHER;
    return at;
}

/* R"tag(...)tag", from its quote. One that is never closed takes the rest of the file. */
static int32_t progsg__lex_raw(const char *text, int32_t at, progsg__lex_kind *kind) {
    const char *tag = text + at + 1;
    size_t size = 0;
    while (size < 16 && progsg__lex_in_name(tag + size)) size++;
    if (tag[size] != '(') return progsg__lex_quoted(text, at, kind);
    for (*kind = PROGSG__LEX_OTHER; text[at]; at++) {
        if (text[at] != ')' || strncmp(text + at + 1, tag, size) != 0) continue;
        if (text[(size_t)at + 1 + size] != '"') continue;
        *kind = PROGSG__LEX_STRING;
        return at + (int32_t)size + 2;
    }
    return at;
}

static int32_t progsg__lex_number(const char *text, int32_t at) {
    for (;;) {
        int32_t next = progsg__lex_step(text, at);
        char last = progsg__lex_lower(text[at]), c = text[next];
        int sign = (c == '+' || c == '-') && (last == 'e' || last == 'p');
        int separator = c == '\'' && progsg__number_digit(text[next + 1]) < 16;
        if (!sign && !separator && c != '.' && !progsg__lex_in_name(text + next)) return at + 1;
        at = next;
    }
}

static int32_t progsg__lex_name(const char *text, int32_t first, progsg__lex_kind *kind) {
    int32_t at = first, next;
    while (progsg__lex_in_name(text + (next = progsg__lex_step(text, at)))) at = next;
    size_t size = (size_t)(at - first) + 1;
    *kind = PROGSG__LEX_NAME;
    if (text[next] == '"' && progsg__lex_find(text + first, size, "R LR uR UR u8R"))
        return progsg__lex_raw(text, next, kind);
    if ((text[next] == '"' || text[next] == '\'') &&
        progsg__lex_find(text + first, size, "L u U u8"))
        return progsg__lex_quoted(text, next, kind);
    return at + 1;
}

static int32_t progsg__lex_punct(const char *text, int32_t at, progsg__lex_kind *kind) {
    *kind = strchr("[](){}.&*+-~!/%<>^|?:;=,#", text[at]) ? PROGSG__LEX_PUNCT : PROGSG__LEX_OTHER;
    int32_t second = progsg__lex_step(text, at);
    if (!text[second] || !strchr("<>=.+-&|#:", text[second])) return at + 1;
    int32_t third = progsg__lex_step(text, second);
    char three[3] = {text[at], text[second], text[third]};
    if (progsg__lex_find(three, 3, "<<= >>= ...")) return third + 1;
    const char *pairs = "-> ++ -- << >> <= >= == != && || *= /= %= += -= &= ^= |= ## ::";
    return progsg__lex_find(three, 2, pairs) ? second + 1 : at + 1;
}

static int32_t progsg__lex_scan(const char *text, int32_t at, progsg__lex_kind *kind) {
    char c = text[at];
    *kind = PROGSG__LEX_END;
    if (progsg__lex_ends_line(c)) return at;
    if (progsg__lex_is_digit(c) ||
        (c == '.' && progsg__lex_is_digit(text[progsg__lex_step(text, at)]))) {
        *kind = PROGSG__LEX_NUMBER;
        return progsg__lex_number(text, at);
    }
    if (c == '"' || c == '\'') return progsg__lex_quoted(text, at, kind);
    if (progsg__lex_in_name(text + at)) return progsg__lex_name(text, at, kind);
    return progsg__lex_punct(text, at, kind);
}

static progsg__lex_entry *progsg__lex_spell(progsg__lexer *lexer, int32_t begin, int32_t end) {
    const char *text = lexer->file->text;
    size_t size = (size_t)(end - begin);
    if (!memchr(text + begin, '\\', size))
        return progsg__lex_intern(lexer->words, text + begin, size);
    char *joined = PROGSG__TEMP(lexer->words->job, char, size);
    size = 0;
    for (int32_t at = begin; at < end; at = progsg__lex_step(text, at)) joined[size++] = text[at];
    return progsg__lex_intern(lexer->words, joined, size);
}

/* Gives END at the end of the file, and also at the end of the line if in_line. */
static progsg__lexeme progsg__lex_next(progsg__lexer *lexer, int in_line) {
    progsg__lexeme lexeme;
    progsg__lex_kind kind;
    memset(&lexeme, 0, sizeof lexeme);
    lexeme.spaced = (uint8_t)progsg__lex_skip(lexer, in_line);
    lexeme.starts_line = (uint8_t)lexer->starts_line;
    lexeme.place = progsg__lex_place(lexer, lexer->at);
    lexeme.end = progsg__lex_scan(lexer->file->text, lexer->at, &kind);
    lexeme.word = progsg__lex_spell(lexer, lexer->at, lexeme.end);
    lexeme.word->kind = kind;
    lexer->at = lexeme.end;
    lexer->starts_line = 0;
    return lexeme;
}

static progsg__lexer progsg__lex_open(progsg__lex_table *words, const progsg__file *file) {
    progsg__lexer lexer = {words, file, 0, 1, 0, 1};
    return lexer;
}

/* Makes a lasting copy of a file, and refuses one that is not 8-bit text. */
static const progsg__file *progsg__lex_file(progsg__job *job, const char *name, const char *text,
                                            size_t size) {
    progsg__file *file = PROGSG__KEEP(job, progsg__file, 1);
    progsg__place place = {file, 0, 0};
    file->name = progsg__keep_text(job, name, strlen(name));
    if (size > PROGSG__MAX_FILE_BYTES)
        progsg__fail(job, PROGSG_OVER_LIMIT, &place, "the file is larger than the limit of %d MiB",
                     PROGSG__MAX_FILE_BYTES >> 20);
    while (size && !text[size - 1]) size--;
    file->text = text = progsg__keep_text(job, text, size);
    file->size = (int32_t)size;
    if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0 ||
        (size > 3 && ((!text[0] && !text[2]) || (!text[1] && !text[3]))))
        progsg__fail(job, PROGSG_BAD_SOURCE, &place,
                     "the file is in UTF-16 or UTF-32; save it as UTF-8");
    if (strlen(text) < size) {
        progsg__lexer lexer = progsg__lex_open(NULL, file);
        place = progsg__lex_place(&lexer, (int32_t)strlen(text));
        progsg__fail(job, PROGSG_BAD_SOURCE, &place,
                     "the file holds a zero byte; give C or C++ source, saved as UTF-8");
    }
    return file;
}

/* Appends the lexemes of text that stands in no file, giving each the place of origin. */
static void progsg__lex_text(progsg__lex_table *words, const char *text,
                             const progsg__lexeme *origin, progsg__lexemes *out) {
    progsg__file file = {origin->place.file->name, text, 0};
    progsg__lexer lexer = progsg__lex_open(words, &file);
    lexer.line = origin->place.line;
    for (;;) {
        progsg__lexeme lexeme = progsg__lex_next(&lexer, 0);
        if (lexeme.word->kind == PROGSG__LEX_END) return;
        lexeme.place = origin->place;
        lexeme.end = origin->end;
        progsg__lex_append(words->job, out, lexeme);
    }
}

/* The text of some lexemes, with one space where they had any, in the given arena. */
static char *progsg__lex_join(progsg__job *job, progsg__arena *arena, const progsg__lexeme *items,
                              int32_t count) {
    size_t size = 1;
    for (int32_t i = 0; i < count && size <= arena->limit; i++)
        size += (size_t)items[i].word->size + 1;
    progsg__writer out = progsg__writer_make((char *)progsg__push(job, arena, size, 1), size);
    for (int32_t i = 0; i < count; i++)
        progsg__write(&out, "%s%s", i && items[i].spaced ? " " : "", items[i].word->text);
    return out.data;
}

PROGSG__NORETURN static void progsg__lex_over_limit(progsg__job *job, const progsg__place *place,
                                                    const char *what, int limit) {
    progsg__fail(job, PROGSG_OVER_LIMIT, place, "%s: the limit is %d", what, limit);
}

#endif
