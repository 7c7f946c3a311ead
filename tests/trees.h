/* Short ways to parse a source, or a few statements, to the text of its tree. */
#ifndef TREES_H
#define TREES_H

#include "check.h"
#include "syntax_text.h"

static reading last;

static inline const char *tree(const char *name, const char *source) {
    last = reading_of(name, source);
    return show(&last);
}

static inline const char *c(const char *source) {
    return tree("k.c", source);
}

static inline const char *cpp(const char *source) {
    return tree("k.cpp", source);
}

/* Only the body of f, or the error. */
static inline const char *body(const char *name, const char *before, const char *statements) {
    static char source[4096];
    snprintf(source, sizeof source, "%s\nvoid f(int n, float x, int *p) {%s}", before, statements);
    last = reading_of(name, source);
    last.options.top = "f";
    const char *text = show(&last);
    return last.unit ? strstr(text, ") ") + 2 : text;
}

static inline const char *in_c(const char *statements) {
    return body("k.c", "", statements);
}

static inline const char *in_cpp(const char *statements) {
    return body("k.cpp", "", statements);
}

#endif
