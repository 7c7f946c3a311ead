/* The typed syntax tree: what the front end hands to the rest of the library.
 *
 * It holds only what the top function reaches. Names are resolved, typedefs are gone, integer
 * constant expressions are folded, every conversion is an explicit CAST, and every pragma hangs on
 * the loop or function that it governs. Comparisons give bool, and every condition is a bool: `x`
 * is `x != 0`. It lives in the kernel's arena and never changes. */
#ifndef PROGSG__SYNTAX_H
#define PROGSG__SYNTAX_H

#include "../base/job.h"

typedef struct progsg__type progsg__type;
typedef struct progsg__expr progsg__expr;
typedef struct progsg__stmt progsg__stmt;
typedef struct progsg__function progsg__function;

typedef enum progsg__type_kind {
    PROGSG__TYPE_VOID,
    PROGSG__TYPE_INT,   /* bool (1 bit), enums, ap_int and ap_uint too */
    PROGSG__TYPE_FIXED, /* ap_fixed and ap_ufixed */
    PROGSG__TYPE_FLOAT,
    PROGSG__TYPE_POINTER,
    PROGSG__TYPE_ARRAY,
    PROGSG__TYPE_STRUCT, /* unions too */
    PROGSG__TYPE_STREAM  /* hls::stream */
} progsg__type_kind;

typedef struct progsg__field {
    const char *name;
    const progsg__type *type;
    int64_t offset;       /* bytes */
    int32_t is_reference; /* it is a pointer, and its uses are DEREF of it */
} progsg__field;

struct progsg__type {
    progsg__type_kind kind;
    int32_t bits, is_unsigned;       /* numbers */
    int64_t size;                    /* sizeof, on LP64; 0 when unknown */
    const progsg__type *element;     /* pointers, arrays and streams */
    int64_t length;                  /* arrays; 0 when unknown */
    const progsg__expr *length_expr; /* arrays whose length is no constant, as in A[n][m] */
    const progsg__field *fields;
    int32_t field_count;
};

typedef enum progsg__storage {
    PROGSG__STORAGE_LOCAL,
    PROGSG__STORAGE_PARAMETER,
    PROGSG__STORAGE_STATIC /* globals and static locals */
} progsg__storage;

/* An array parameter has pointer type, and its declared extents in `declared`. A reference is a
 * pointer: uses are DEREF of it, and what binds to it is an ADDRESS. */
typedef struct progsg__variable {
    const char *name;
    const progsg__type *type, *declared;
    const progsg__expr *init; /* may be NULL */
    progsg__storage storage;
    int32_t is_const, is_written; /* written: assigned or address taken, anywhere that is reached */
    int32_t id;                   /* from 0, below the unit's variable_count */
    int32_t origin;               /* one id for all that a template makes of one declaration */
    progsg__place place;
    progsg__place after; /* where a pragma about it can be inserted; no file if nowhere */
} progsg__variable;

typedef enum progsg__operator {
    PROGSG__DO_NONE,
    PROGSG__DO_ADD,
    PROGSG__DO_SUB,
    PROGSG__DO_MUL,
    PROGSG__DO_DIV,
    PROGSG__DO_MOD,
    PROGSG__DO_SHL,
    PROGSG__DO_SHR,
    PROGSG__DO_AND,
    PROGSG__DO_OR,
    PROGSG__DO_XOR,
    PROGSG__DO_LT,
    PROGSG__DO_LE,
    PROGSG__DO_GT,
    PROGSG__DO_GE,
    PROGSG__DO_EQ,
    PROGSG__DO_NE,
    PROGSG__DO_AND_THEN, /* && */
    PROGSG__DO_OR_ELSE,  /* || */
    PROGSG__DO_NEGATE,
    PROGSG__DO_NOT,
    PROGSG__DO_COMPLEMENT
} progsg__operator;

/* Library functions, by what they cost in hardware. The call's type gives the precision. */
typedef enum progsg__builtin {
    PROGSG__BUILTIN_SQRT,
    PROGSG__BUILTIN_EXP,
    PROGSG__BUILTIN_LOG,
    PROGSG__BUILTIN_POW,
    PROGSG__BUILTIN_TRIG, /* inverse and hyperbolic ones, and other long series */
    PROGSG__BUILTIN_FMOD,
    PROGSG__BUILTIN_ROUND, /* floor, ceil and the like */
    PROGSG__BUILTIN_ABS,
    PROGSG__BUILTIN_MIN,
    PROGSG__BUILTIN_MAX,
    PROGSG__BUILTIN_MEMCPY, /* (to, from, bytes), with the pointers' own types */
    PROGSG__BUILTIN_MEMSET, /* (to, byte, bytes) */
    PROGSG__BUILTIN_ASSERT,
    PROGSG__BUILTIN_STREAM_READ,  /* (stream) */
    PROGSG__BUILTIN_STREAM_WRITE, /* (stream, value) */
    PROGSG__BUILTIN_STREAM_TEST   /* (stream): empty, full or size */
} progsg__builtin;

typedef enum progsg__expr_kind {
    PROGSG__EXPR_INT,      /* integer */
    PROGSG__EXPR_FLOAT,    /* real */
    PROGSG__EXPR_VARIABLE, /* variable */
    PROGSG__EXPR_UNARY,    /* op a */
    PROGSG__EXPR_BINARY,   /* a op b; in pointer arithmetic a is the pointer, and b is not scaled */
    PROGSG__EXPR_ASSIGN,   /* a = b, or a op= b in b's type; ++a is a += 1 */
    PROGSG__EXPR_POSTFIX,  /* as ASSIGN, giving a's old value */
    PROGSG__EXPR_CHOOSE,   /* a ? b : c */
    PROGSG__EXPR_COMMA,    /* a, b */
    PROGSG__EXPR_CAST,     /* (type) a; an array decays to a pointer through one too */
    PROGSG__EXPR_ADDRESS,  /* &a */
    PROGSG__EXPR_DEREF,    /* *a; x[i] is *(x + i) */
    PROGSG__EXPR_MEMBER,   /* a.fields[integer]; p->f is (*p).f */
    PROGSG__EXPR_BITS,     /* a.range(b, c), which can be assigned */
    PROGSG__EXPR_CALL,     /* function(items) */
    PROGSG__EXPR_BUILTIN,  /* builtin(items) */
    PROGSG__EXPR_LIST      /* {items}: one level of an initialiser, in order; the rest is zero */
} progsg__expr_kind;

struct progsg__expr {
    progsg__expr_kind kind;
    progsg__operator op;
    progsg__builtin builtin;
    int32_t item_count;
    const progsg__type *type;
    const progsg__expr *a, *b, *c;
    const progsg__expr **items;
    const progsg__variable *variable;
    const progsg__function *function;
    const char *name; /* of a math BUILTIN: the function, without its suffix */
    int64_t integer;
    double real;
    progsg__place place;
};

typedef enum progsg__flow {
    PROGSG__FLOW_NONE,
    PROGSG__FLOW_MERLIN,
    PROGSG__FLOW_VITIS
} progsg__flow;

/* `key`, `key=value` or a lone `auto{ID}`, whose key is "". */
typedef struct progsg__clause {
    const char *key;           /* in lower case */
    const char *text;          /* the value, macros expanded, unquoted; "" when there is none */
    const char *placeholder;   /* ID, when the value is auto{ID}; otherwise NULL */
    const progsg__expr *value; /* when the value reads as an expression here; otherwise NULL */
    progsg__place place;       /* of the value, or of the key when there is none */
    int32_t end;               /* the offset after the clause */
} progsg__clause;

/* A `#pragma ACCEL` or `#pragma HLS`. The front end reads its form, and design/ its meaning. */
typedef struct progsg__pragma {
    progsg__flow flow;
    const char *name; /* the directive, in lower case */
    const progsg__clause *clauses;
    int32_t clause_count;
    progsg__place place; /* of the `#` */
    int32_t end;         /* the offset after its last character; 0 if it came from _Pragma */
    const struct progsg__pragma *next;
} progsg__pragma;

typedef enum progsg__stmt_kind {
    PROGSG__STMT_BLOCK,   /* body is the first statement */
    PROGSG__STMT_EXPR,    /* expr */
    PROGSG__STMT_DECLARE, /* variable */
    PROGSG__STMT_IF,      /* expr, body, otherwise */
    PROGSG__STMT_FOR,     /* init, expr, step, body; each but body may be NULL */
    PROGSG__STMT_WHILE,   /* expr, body */
    PROGSG__STMT_DO,      /* body, expr */
    PROGSG__STMT_SWITCH,  /* expr, body */
    PROGSG__STMT_CASE,    /* marks a place directly in a switch's body; expr is NULL for default */
    PROGSG__STMT_BREAK,
    PROGSG__STMT_CONTINUE,
    PROGSG__STMT_RETURN, /* expr may be NULL */
    PROGSG__STMT_GOTO,   /* label */
    PROGSG__STMT_LABEL   /* label; marks a place, and exists only where a goto names it */
} progsg__stmt_kind;

/* Where a loop stands in its file, so that pragmas can be written around it. */
typedef struct progsg__span {
    int32_t editable;   /* zero when these offsets lie inside a macro's expansion */
    int32_t begin;      /* of its first label, or else of its keyword */
    int32_t header_end; /* after the `)` or `do` before its body */
    int32_t body_begin, body_end, braced;
    int32_t end;
} progsg__span;

/* body, otherwise and init are always BLOCKs, with or without braces in the source, and a BLOCK
 * never stands in another's list: its statements are spliced in. */
struct progsg__stmt {
    progsg__stmt_kind kind;
    const progsg__stmt *next;
    const progsg__stmt *init, *body, *otherwise;
    const progsg__expr *expr, *step;
    const progsg__variable *variable;
    const char *label;               /* of a loop: the nearest of its labels, or NULL */
    const progsg__pragma *pragmas;   /* loops */
    progsg__span span;               /* loops */
    const progsg__pragma *tripcount; /* loops: a loop_tripcount from Tcl, or NULL */
    int32_t loop_id;     /* below the unit's loop_count; shared by a template's instances */
    progsg__place place; /* of the keyword */
};

struct progsg__function {
    const char *name;
    const progsg__type *result;
    const progsg__variable **parameters;
    int32_t parameter_count;
    const progsg__stmt *body;
    const progsg__pragma *pragmas; /* those of its body that no loop took */
    progsg__place place;           /* of its name */
    int32_t begin, body_begin;     /* the offsets of its first token and its `{`; -1 in a macro */
    int32_t is_generic;            /* a template's instance or a method: its name is not its own */
};

/* The value of an integer parameter of the top function. */
typedef struct progsg__argument {
    int32_t known;
    int64_t value;
    int32_t from_option; /* given as a param option, not found at a call site */
} progsg__argument;

typedef struct progsg__assumption {
    progsg__place place;
    const char *text; /* such as "loop 'j' runs 10 times (--assume-trips)" */
} progsg__assumption;

typedef struct progsg__unit {
    const progsg__file *file;     /* the main one */
    const progsg__file **headers; /* in the order in which they were first read */
    int32_t header_count;
    const progsg__function **functions; /* the top function, then the rest in order of first call */
    int32_t function_count, variable_count, loop_count;
    const progsg__argument *arguments; /* one for each parameter of the top function */
    int32_t is_marked;                 /* it has `#pragma ACCEL kernel` */
    progsg__flow flow;                 /* Merlin if any ACCEL pragma, else Vitis if any HLS one */
    const progsg__assumption *assumptions;
    int32_t assumption_count;
} progsg__unit;

#endif
