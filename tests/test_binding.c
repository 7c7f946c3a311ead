/* The form of pragmas, what each is bound to, and the places where others may be written. */
#include "trees.h"

static void test_pragma_form(void) {
    CHECK_TEXT(
        body("k.c",
             "#define N 8\n#define II 2\n#define KIND cyclic\nstruct { int v[2]; } s; int g[4];",
             "\n#pragma hls ARRAY_PARTITION Variable = g KIND Factor = N / 2 dim=(1 * 2)\n"
             "#pragma HLS pipeline II=II \\\n rewind // off\n"
             "#pragma HLS interface port=return, bundle=\"a b\" depth=\"N\" variable=s.v\n"
             "#pragma HLS unroll AUTO{A} factor=auto{ B }\n"
             "#pragma omp parallel\n/*\n#pragma HLS inline\n*/\n"),
        "#array_partition variable=g cyclic factor=4 dim=2# #pipeline ii=2 rewind# "
        "#interface port='return' bundle='a b' depth=8 variable=s.v# #unroll =?A factor=?B# {}");
    CHECK_EQUAL(last.unit->flow, PROGSG__FLOW_VITIS);
    CHECK_EQUAL(last.unit->variable_count, 5);
    CHECK_TEXT(body("k.c", "#define DO(x) _Pragma(#x)\n#define U 4",
                    "while (n) { DO(HLS unroll factor=U) }"),
               "{#unroll factor=4# while (n != 0){}}");
    CHECK_EQUAL(last.unit->functions[0]->body->body->pragmas->end, 0);
    CHECK_CONTAINS(in_c("\n#pragma HLS unroll factor=\n"), "expected a value after 'factor='");
    CHECK_CONTAINS(in_c("\n#pragma HLS unroll factor=auto{A\n"), "3:27: a placeholder needs");
    CHECK_CONTAINS(in_c("\n#pragma ACCEL\n"), "expected a directive");
    CHECK_TEXT(in_c("\n#pragma HSL pipeline\n#pragma omp loop\n#pragma unroll 4\n"), "{}");
    if (CHECK_EQUAL(last.unit->assumption_count, 2))
        CHECK_CONTAINS(last.unit->assumptions[0].text, "'#pragma HSL pipeline' has no effect");
}

static void test_pragma_binding(void) {
    CHECK_TEXT(in_c("\n#pragma ACCEL pipeline\nn = 0; L:\n#pragma ACCEL tile factor=8 "
                    "parallel_factor=2\nfor (;;)\n"
                    "#pragma ACCEL parallel reduction = x\nfor (;;) {\n#pragma ACCEL cache "
                    "variable=p\n#pragma ACCEL parallel\n}"
                    "for (;;);"),
               "#parallel# {(n = 0); #pipeline# #tile factor=8 parallel_factor=2# for L:{#parallel "
               "reduction=x# "
               "#cache variable=p# for {}}; for {}}");
    CHECK_EQUAL(last.unit->flow, PROGSG__FLOW_MERLIN);
    CHECK_EQUAL(last.unit->is_marked, 0);
    CHECK_TEXT(in_c("\n#pragma ACCEL pipeline\nif (n) for (;;); { for (;;); }"),
               "{if (n != 0){for {}}; #pipeline# for {}}");
    CHECK_TEXT(in_c("for (;;)\n#pragma HLS pipeline\nfor (;;) n++;\n#pragma HLS inline\n"
                    "for (;;) { if (n) {\n#pragma HLS unroll\n} }"),
               "#inline# {#pipeline# for {for {(n ++ 1)}}; #unroll# for {if (n != 0){}}}");
    CHECK_TEXT(
        c("int t[4];\n#pragma HLS array_partition variable=t\nint g() {\n#pragma HLS inline\n}\n"
          "#pragma ACCEL kernel\n#pragma ACCEL interface variable=a depth=2,3\nvoid f(int *a) { "
          "g(); }\n"
          "void unused() {\n#pragma HLS dataflow\n}"),
        "f(a:*i32) #array_partition variable=t# #interface variable=a depth=(2 , 3)# {g()} g() "
        "#inline# {}");
}

static void test_offsets(void) {
    const char *source =
        "int g[2];\r\n#define TWO(s) s; s\r\nvoid f(int a[2]) {\r\n  int b[2], c;\r\n"
        "#pragma HLS x  y=auto{Z} // c\r\n  L: M: for (;;) g[0]++; do {} while (c);\r\n for (;;) "
        "TWO(c++); }";
    c(source);
    const progsg__function *f = last.unit->functions[0];
    const progsg__stmt *b = f->body->body, *loop = b->next->next, *until = loop->next;
#define AT(text) (strstr(source, text) - source)
    CHECK(f->begin == AT("void") && f->body_begin == AT("{\r") && f->place.line == 3);
    CHECK_EQUAL(f->parameters[0]->after.offset, AT("{\r") + 1);
    CHECK_EQUAL(b->variable->after.offset, AT("c;") + 2);
    CHECK(f->pragmas->place.offset == AT("#pragma") && f->pragmas->end == AT(" // c"));
    CHECK(f->pragmas->clauses->place.offset == AT("auto") &&
          f->pragmas->clauses->end == AT(" // c"));
    CHECK(loop->span.editable && !loop->span.braced && loop->span.begin == AT("L:") &&
          loop->place.line == 6);
    CHECK(loop->span.header_end == AT(" g[0]") && loop->span.body_begin == AT("g[0]") &&
          loop->span.end == AT(" do"));
    CHECK(until->span.braced && until->span.body_end == AT(" while") &&
          until->span.end == AT("\r\n for"));
    CHECK(!until->next->span.editable && until->next->loop_id == 2);
}

int main(void) {
    RUN(test_pragma_form);
    RUN(test_pragma_binding);
    RUN(test_offsets);
    return finish();
}
