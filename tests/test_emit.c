/* Writing designs out: exact layouts, then seeded random kernels, whose emitted forms must read
 * back as the same design and, compiled with $CC and run, compute the same results. */
#include "spaces.h"

#include "../tools/src/design/emit.h"

enum { MAX_TEXT = 1 << 16, SAMPLES = 60 };

static sample s, again;
static const progsg_space_options plain;
static char emitted[MAX_TEXT];

static progsg_space_options generated(const char *target) {
    progsg_space_options options = plain;
    options.target = target;
    options.generate = 1;
    return options;
}

static const char *emit_into(char *text, progsg_form form) {
    progsg_emit_options options = {0};
    options.form = form;
    size_t size = progsg_emit(s.space, s.point, &options, text, MAX_TEXT, &s.error);
    if (!size) return s.error.message;
    CHECK_EQUAL(strlen(text), size);
    CHECK_EQUAL(progsg_emit(s.space, s.point, &options, NULL, 0, NULL), size);
    return text;
}

static const char *emit(progsg_form form) {
    return emit_into(emitted, form);
}

static void test_placeholders_are_filled_in_place(void) {
    if (LOAD(
            &s,
            "#pragma ACCEL kernel\nvoid top(int a[8][8]) {\n#pragma ACCEL PIPELINE auto{P} // why\n"
            "for (int i = 0; i < 8; i++)\n#pragma ACCEL PARALLEL FACTOR = auto{U} reduction=a\n"
            "for (int j = 0; j < 8; j++) a[i][0] += j;\n}",
            plain) &&
        SET(&s, "P-NA.U-4"))
        CHECK_TEXT(emit(PROGSG_FORM_SOURCE),
                   "#pragma ACCEL kernel\nvoid top(int a[8][8]) {\n#pragma ACCEL PIPELINE // why\n"
                   "for (int i = 0; i < 8; i++)\n#pragma ACCEL PARALLEL FACTOR = 4 reduction=a\n"
                   "for (int j = 0; j < 8; j++) a[i][0] += j;\n}");
    if (!LOAD(&s,
              "void top(int a[8]) {\n#pragma HLS array_partition variable=a type=auto{T} "
              "factor=auto{F}\n"
              "  for (int i = 0; i < 8; i++) {\n  #pragma HLS pipeline auto{P} II=auto{I} rewind\n"
              "  #pragma HLS unroll factor = \\\n auto{U}\n    a[i] = i;\n  }\n}\n",
              plain))
        return;
    SET(&s, "T-complete.P-   .U-complete");
    CHECK_TEXT(emit(PROGSG_FORM_SOURCE),
               "void top(int a[8]) {\n#pragma HLS array_partition variable=a type=complete\n"
               "  for (int i = 0; i < 8; i++) {\n  #pragma HLS pipeline rewind\n"
               "  #pragma HLS unroll\n    a[i] = i;\n  }\n}\n");
    SET(&s, "T-cyclic4.P-on.I-2");
    CHECK_TEXT(
        emit(PROGSG_FORM_LABELLED),
        "void top(int a[8]) {\n  loop_L0: for (int i = 0; i < 8; i++) {\n    a[i] = i;\n  }\n}\n");
    CHECK_TEXT(emit(PROGSG_FORM_DIRECTIVES),
               "# Directives for vitis-2021.1\n"
               "set_directive_array_partition -type cyclic -factor 4 top a\n"
               "set_directive_pipeline -II 2 -rewind top/loop_L0\n");
}

static void test_layout_is_kept(void) {
    const char *source =
        "\xEF\xBB\xBFvoid top(int a[4][8]) {\r\n"
        "\tfor (int i = 0; i < 4; i++) for (int j = 0; j < 8; j++) a[i][j] = j; // end\r\n}";
    if (LOAD(&s, source, generated("vitis")) &&
        SET(&s, "__PIPE__L1-on.__PARA__L1-2.__PART__A0_D2-cyclic2"))
        CHECK_TEXT(
            emit(PROGSG_FORM_SOURCE),
            "\xEF\xBB\xBFvoid top(int a[4][8]) {\r\n"
            "\t#pragma HLS array_partition variable=a type=cyclic factor=2 dim=2\r\n"
            "\tfor (int i = 0; i < 4; i++) {\r\n\t\t#pragma HLS pipeline off\r\n"
            "\t\tfor (int j = 0; j < 8; j++) {\r\n\t\t\t#pragma HLS pipeline\r\n"
            "\t\t\t#pragma HLS unroll factor=2\r\n\t\t\ta[i][j] = j; // end\r\n\t\t}\r\n\t}\r\n}");
    if (LOAD(&s, source, generated("merlin")) && SET(&s, "__PIPE__L0-flatten"))
        CHECK_TEXT(emit(PROGSG_FORM_SOURCE),
                   "\xEF\xBB\xBF#pragma ACCEL kernel\r\nvoid top(int a[4][8]) {\r\n"
                   "\t#pragma ACCEL PIPELINE flatten\r\n\t#pragma ACCEL TILE FACTOR=1\r\n"
                   "\t#pragma ACCEL PARALLEL FACTOR=1\r\n\tfor (int i = 0; i < 4; i++)\r\n"
                   "\t\t#pragma ACCEL PARALLEL FACTOR=1\r\n"
                   "\t\tfor (int j = 0; j < 8; j++) a[i][j] = j; // end\r\n}");
    CHECK_CONTAINS(emit(PROGSG_FORM_DIRECTIVES), "Tcl is for Vitis targets only");
}

static void test_braces_stay_outside_conditionals(void) {
    if (LOAD(&s,
             "void top(int *a) {\n  for (int i = 0; i < 8; i++)\n#if 1\n    a[i] = 1;\n#else\n"
             "    a[i] = 2;\n#endif /* one */\n}\n",
             generated("vitis")))
        CHECK_TEXT(
            emit(PROGSG_FORM_SOURCE),
            "void top(int *a) {\n  for (int i = 0; i < 8; i++) {\n#pragma HLS pipeline off\n#if 1\n"
            "    a[i] = 1;\n#else\n    a[i] = 2;\n#endif /* one */\n  }\n}\n");
}

static void test_macros_are_left_alone(void) {
    const char *source = "#define EACH(i) L: for (int i = 0; i < 8; i++) a[i] = 0\n"
                         "void top(int *a) { EACH(i); }";
    progsg_space_options options = generated("vitis");
    if (LOAD(&s, source, options) && CHECK_EQUAL(s.space->note_count, 1)) {
        CHECK_TEXT(emit(PROGSG_FORM_SOURCE), source);
        CHECK_CONTAINS(s.space->notes[0].text, "in a macro");
    }
    options.tcl = "set_directive_pipeline top/L";
    if (LOAD(&s, source, options)) CHECK_CONTAINS(emit(PROGSG_FORM_SOURCE), "inside a macro");
}

static void test_tcl_replaces_the_pragma_that_it_overrides(void) {
    progsg_space_options options = plain;
    options.tcl = "set_directive_interface -mode ap_memory top a\n"
                  "set_directive_interface -mode m_axi top b\n"
                  "set_directive_loop_flatten -off top/L";
    if (!LOAD(&s,
              "void top(int a[8], int b[8]) {\n#pragma HLS interface m_axi port=a\n"
              "#pragma HLS interface m_axi port=b max_widen_bitwidth=64\n"
              "#pragma HLS interface s_axilite port=b\n"
              "L: for (int i = 0; i < 8; i++) {\n#pragma HLS loop_flatten\na[i] = b[i]; }\n}\n",
              options))
        return;
    CHECK(!s.arrays[0].bundle && s.arrays[1].bundle == 1 && !s.arrays[1].bus_bits);
    CHECK_EQUAL(s.regions[1].flatten, PROGSG__OFF);
    CHECK_CONTAINS(emit(PROGSG_FORM_SOURCE), "s_axilite");
    if (LOAD(&again, emitted, plain)) CHECK(same_design(&s, &again));
}

static void test_tcl_moves_into_the_source(void) {
    progsg_space_options options = generated(NULL);
    options.tcl =
        "set_directive_unroll -factor 4 top/L\nset_directive_interface -mode m_axi top a\n"
        "set_directive_array_partition -type complete top t\n"
        "set_directive_dependence -variable a -dependent false top/L";
    if (LOAD(&s,
             "void top(int a[9]) {\n  int t[2] = {1, 2};\n  L: for (int i = 0; i < 8; i++) {\n"
             "#pragma HLS unroll factor=2\n a[i + 1] += a[i] + t[i & 1]; t[0]++; }\n}",
             options) &&
        LOAD(&again, emit(PROGSG_FORM_SOURCE), plain))
        CHECK(same_design(&s, &again) && !strstr(emitted, "factor=2"));
}

/* Two instances of one loop and one array, with regions 2 and 4. */
#define INSTANCES(pragma)                                                                          \
    "// C++\ntemplate <int N> void f(int *a) {\n    int t[N];\n    L: for (int i = 0; i < N; "     \
    "i++) {\n" pragma "        t[a[i]] = a[i];\n        a[i] = t[i];\n    }\n}\nvoid top(int *a) " \
    "{ f<8>(a), f<16>(a); }\n"

static void test_instances_share_their_text(void) {
    if (LOAD(&s, INSTANCES("#pragma HLS unroll factor=N/2\n"), plain))
        CHECK(s.regions[2].unroll == 4 && s.regions[4].unroll == 8);
    if (LOAD(&s, INSTANCES("#pragma HLS unroll factor=auto{U}\n"), plain) && SET(&s, "U-2")) {
        CHECK_TEXT(emit(PROGSG_FORM_SOURCE), INSTANCES("#pragma HLS unroll factor=2\n"));
        CHECK_TEXT(emit(PROGSG_FORM_LABELLED), INSTANCES("#pragma HLS unroll factor=2\n"));
    }
    if (!LOAD(&s, INSTANCES(""), generated("vitis")) ||
        !SET(&s, "__PARA__L0-4.__PART__A0_D1-cyclic2.__PIPE__L0-on"))
        return;
    CHECK_EQUAL(s.space->parameter_count, 3);
    CHECK(s.regions[4].unroll == 4 && s.arrays[1].factor[0] == 2 && s.arrays[2].factor[0] == 2);
    if (LOAD(&again, emit(PROGSG_FORM_SOURCE), plain)) CHECK(same_design(&s, &again));
    progsg_space_options scripted = plain;
    scripted.tcl = "set_directive_unroll -factor 4 f/L; set_directive_pipeline f/L\n"
                   "set_directive_array_partition -type cyclic -factor 2 f t";
    if (LOAD(&again, INSTANCES(""), scripted)) CHECK(same_design(&s, &again));
}

static void test_constructors_partition_fields(void) {
    if (!LOAD(&s,
              "// C++\nstruct rows { int a[8], b[8]; rows() {\n"
              "#pragma HLS array_partition variable=b complete\n} };\nrows far;\n"
              "void top(int *p) { rows near; near.a[*p] = near.b[*p] = far.a[*p] = far.b[*p]++;\n"
              "*p = near.a[p[1]] + near.b[p[2]]; }",
              plain))
        return;
    CHECK_EQUAL(s.space->facts->array_count, 5);
    for (int32_t a = 0; a < s.space->facts->array_count; a++)
        CHECK_EQUAL(s.arrays[a].partition[0],
                    strstr(s.space->facts->arrays[a].name, ".b") ? PROGSG__SPLIT : PROGSG__UNSET);
}

static void test_script(void) {
    static const char *const folders[] = {"my [inc]", NULL}, *const defines[] = {"N=$4", NULL};
    progsg_space_options settings = generated("vitis");
    progsg_emit_options options = {PROGSG_FORM_SCRIPT, "a \"b\".c", "{d};\n.tcl", folders, defines};
    settings.device = "zcu104";
    settings.clock_ns = 3.33;
    if (!LOAD(&s, "void top(int *a) { *a = 1; }", settings)) return;
    CHECK(progsg_emit(s.space, NULL, &options, emitted, sizeof emitted, NULL));
    CHECK_CONTAINS(emitted,
                   "set_top top\nset cflags {}\n"
                   "lappend cflags -Imy\\\\\\ \\\\\\[inc\\\\\\]\nlappend cflags -DN=\\\\\\$4\n"
                   "add_files -cflags [join $cflags] [list a\\ \\\"b\\\".c]\n");
    CHECK_CONTAINS(emitted, "set_part xczu7ev-ffvc1156-2-e\ncreate_clock -period 3.330\n"
                            "config_compile -pipeline_loops 0\n");
    CHECK_CONTAINS(emitted, "source \\{d\\}\\;\\012.tcl\ncsynth_design\n");
    CHECK(!strstr(emitted, "unsafe"));
}

/* ---- Random kernels ---- */

typedef struct author {
    uint64_t seed;
    progsg__writer out;
    const char *eol;
    int names, may_call;
} author;

static void write_gap(author *a) {
    switch (random_below(&a->seed, 9)) {
    case 0: progsg__write(&a->out, " // for (;;) {%s\t", a->eol); break;
    case 1: progsg__write(&a->out, " /* } */ "); break;
    case 2: progsg__write(&a->out, "/* {%s */", a->eol); break;
    case 3:
        progsg__write(&a->out, "%s#if 0%sfor (;;) {%s#endif%s", a->eol, a->eol, a->eol, a->eol);
        break;
    case 4: progsg__write(&a->out, " \\%s", a->eol); break;
    case 5: progsg__write(&a->out, "%s  ", a->eol); break;
    case 6: progsg__write(&a->out, " "); break;
    default: break;
    }
}

static void write_statement(author *a, int depth, int counter);

static void write_block(author *a, int depth, int counter) {
    int name = a->names++, has_array = random_below(&a->seed, 3) == 0;
    progsg__write(&a->out, "{");
    if (has_array) progsg__write(&a->out, "unsigned t%d[4] = {1, v[0], 3};", name % 2);
    for (int n = 1 + random_below(&a->seed, 2); n > 0; n--) write_statement(a, depth, counter);
    if (has_array) progsg__write(&a->out, "v[1] += t%d[v[2] & 3];", name % 2);
    write_gap(a);
    progsg__write(&a->out, "}");
}

static void write_loop(author *a, int depth) {
    int name = a->names++, trips = 2 + random_below(&a->seed, 7), form = random_below(&a->seed, 6);
    if (form < 2) progsg__write(&a->out, "{ int i%d = %d; ", name, form ? -1 : 0);
    if (random_below(&a->seed, 3) == 0) {
        progsg__write(&a->out, "L%d:", name);
        write_gap(a);
    }
    if (form == 0)
        progsg__write(&a->out, "do ");
    else if (form == 1)
        progsg__write(&a->out, "while (++i%d < %d)", name, trips);
    else
        progsg__write(&a->out, "for (int i%d = 0; i%d < %d; i%d++)", name, name, trips, name);
    write_statement(a, depth + 1, name);
    if (form == 0) progsg__write(&a->out, "while (++i%d < %d);", name, trips);
    if (form < 2) progsg__write(&a->out, "}");
}

static void write_statement(author *a, int depth, int counter) {
    int kind = depth >= 3 ? 0 : random_below(&a->seed, 9);
    write_gap(a);
    if (kind == 0) {
        progsg__write(&a->out, "v[i%d] = v[i%d] * 3 + m[i%d][%d]++;", counter, counter, counter,
                      random_below(&a->seed, 8));
    } else if (kind == 1) {
        progsg__write(&a->out, "if (v[i%d] & 2)", counter);
        write_statement(a, depth + 1, counter);
        progsg__write(&a->out, "else ");
        write_statement(a, depth + 1, counter);
    } else if (kind == 2) {
        progsg__write(&a->out, "%s#ifndef NEVER%s", a->eol, a->eol);
        write_statement(a, depth + 1, counter);
        progsg__write(&a->out, "%s#else%sv[0] = 0;%s#endif%s", a->eol, a->eol, a->eol, a->eol);
    } else if (kind == 3 && a->may_call) {
        progsg__write(&a->out, "helper(v, m);");
    } else if (kind <= 5) {
        write_block(a, depth + (kind == 5), counter);
    } else {
        write_loop(a, depth);
    }
    write_gap(a);
}

static void write_kernel(char *text, uint64_t seed) {
    author a = {seed, progsg__writer_make(text, MAX_TEXT), seed % 3 ? "\n" : "\r\n", 1, 0};
    for (; a.may_call < 2; a.may_call++) {
        progsg__write(&a.out, "%svoid %s(unsigned v[8], unsigned m[8][8]) {", a.eol,
                      a.may_call ? "top" : "helper");
        write_loop(&a, 1 - a.may_call);
        progsg__write(&a.out, "}");
    }
    progsg__write(&a.out, "%s", a.eol);
}

static void choose_point(uint64_t *seed) {
    for (int32_t p = 0; p < s.space->parameter_count; p++)
        s.point[p] =
            s.space->parameters[p].options[random_below(seed, s.space->parameters[p].option_count)];
    CHECK(progsg__space_repair(s.space, s.point) && progsg__space_satisfied(s.space, s.point));
    refresh(&s);
}

/* Adds a copy of a kernel to the program, under names of its own. */
static void add_copy(FILE *program, const char *source, int number) {
    fprintf(program, "#define top top%d\n#define helper helper%d\n%s\n#undef top\n#undef helper\n",
            number, number, source);
}

static void check_forms(const char *target, FILE *program, int *copies) {
    static char side[MAX_TEXT];
    progsg_space_options options = plain;
    options.target = target;
    if (LOAD(&again, emit(PROGSG_FORM_SOURCE), options)) CHECK(same_design(&s, &again));
    add_copy(program, emitted, (*copies)++);
    if (s.space->target.flow == PROGSG__FLOW_VITIS) {
        options.tcl = emit_into(side, PROGSG_FORM_DIRECTIVES);
        if (LOAD(&again, emit(PROGSG_FORM_LABELLED), options)) CHECK(same_design(&s, &again));
    } else {
        CHECK(progsg_space_config(s.space, side, sizeof side) < sizeof side);
        options.config = side;
        if (LOAD(&again, emit(PROGSG_FORM_PLACEHOLDERS), options) && SET(&again, s.key))
            CHECK(same_design(&s, &again) && progsg__space_satisfied(again.space, again.point));
    }
    add_copy(program, emitted, (*copies)++);
}

/* Each kernel has five copies: itself, then two forms for each flow. */
static void finish_program(FILE *program, int copies) {
    fprintf(program, "static void (*const tops[])(unsigned *, unsigned (*)[8]) = {");
    for (int i = 0; i < copies; i++) fprintf(program, "top%d,", i);
    fprintf(
        program,
        "};\nint main(void) {\n unsigned first = 0;\n for (int t = 0; t < %d; t++) {\n"
        "  unsigned v[8] = {3, 1, 4, 1, 5, 9, 2, 6}, m[8][8] = {{7}}, sum = 0;\n  tops[t](v, m);\n"
        "  for (int i = 0; i < 64; i++) sum = sum * 31 + v[i %% 8] * 7 + m[i / 8][i %% 8];\n"
        "  if (t %% 5 == 0) first = sum;\n  if (sum != first) return 1;\n }\n return 0;\n}\n",
        copies);
    CHECK(fclose(program) == 0);
}

static void test_random_kernels(void) {
    static char source[MAX_TEXT];
    FILE *program = fopen("build/emitted.c", "wb");
    int copies = 0, parameters = 0;
    if (!CHECK(program)) return;
    for (uint64_t n = 1; n <= SAMPLES && !checks_failed; n++) {
        uint64_t seed = n;
        write_kernel(source, n);
        add_copy(program, source, copies++);
        for (int flow = 0; flow < 2 && !checks_failed; flow++) {
            const char *target = flow ? "vitis" : "merlin";
            if (!LOAD(&s, source, generated(target))) break;
            CHECK(progsg__space_satisfied(s.space, s.point));
            parameters += s.space->parameter_count;
            choose_point(&seed);
            check_forms(target, program, &copies);
        }
        if (checks_failed) printf("seed %d:\n%s\nbecame:\n%s\n", (int)n, source, emitted);
    }
    finish_program(program, copies);
    CHECK(parameters > 5 * SAMPLES);
    CHECK(system("${CC:-cc} -std=c99 -w -o build/emitted build/emitted.c && build/emitted") == 0);
}

int main(void) {
    RUN(test_placeholders_are_filled_in_place);
    RUN(test_layout_is_kept);
    RUN(test_braces_stay_outside_conditionals);
    RUN(test_macros_are_left_alone);
    RUN(test_tcl_replaces_the_pragma_that_it_overrides);
    RUN(test_tcl_moves_into_the_source);
    RUN(test_instances_share_their_text);
    RUN(test_constructors_partition_fields);
    RUN(test_script);
    RUN(test_random_kernels);
    unload(&s);
    unload(&again);
    return finish();
}
