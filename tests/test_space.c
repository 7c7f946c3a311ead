/* Targets, the meaning of pragmas and Tcl, keys, ds_config.json and generated spaces. */
#include "spaces.h"

#include "../tools/src/design/match.h"

static sample s, other;
static const progsg_space_options plain;

static progsg_space_options with(const char *target, int generate) {
    progsg_space_options options = plain;
    options.target = target;
    options.generate = generate;
    return options;
}

/* A nest, with pragmas before the outer loop, in its body, and in the inner loop's. */
static const char *nest(const char *before, const char *outer, const char *inner) {
    static char text[2048];
    snprintf(text, sizeof text,
             "#define N 4\n"
             "void top(float a[12][64], float b[64], float y[12]) {\n%s\n"
             "  rows: for (int i = 0; i < 12; i++) {\n%s\n"
             "    columns: for (int j = 0; j < 64; j++) {\n%s\n"
             "      y[i] += a[i][j] * b[j];\n    }\n  }\n}\n",
             before, outer, inner);
    return text;
}

static const char *placeholders(void) {
    return nest("#pragma ACCEL PIPELINE auto{P}\n#pragma ACCEL TILE FACTOR=auto{T}\n"
                "#pragma ACCEL PARALLEL FACTOR=auto{U}",
                "#pragma ACCEL PARALLEL reduction=y FACTOR=auto{V}", "");
}

static const progsg__array_choice *array(const char *name) {
    int32_t a = 0;
    while (a + 1 < s.space->facts->array_count && strcmp(s.space->facts->arrays[a].name, name) != 0)
        a++;
    return &s.arrays[a];
}

static int count_flags(const uint8_t *flags) {
    int count = 0;
    for (int32_t d = 0; d < s.space->facts->dependence_count; d++) count += flags[d];
    return count;
}

/* The options that the point allows a parameter, with commas between them. */
static const char *allowed(const char *id) {
    static char text[1024];
    progsg__writer out = progsg__writer_make(text, sizeof text);
    int32_t p = progsg__space_find(s.space, id, strlen(id));
    for (int32_t o = 0; p >= 0 && o < s.space->parameters[p].option_count; o++) {
        int32_t value = s.space->parameters[p].options[o];
        if (!progsg__space_allows(s.space, s.point, p, value)) continue;
        progsg__write(&out, "%s", out.size ? "," : "");
        progsg__write_value(&out, value);
    }
    return text;
}

static const char *refusal(const char *source, progsg_space_options options) {
    static char text[1024];
    if (try_load(&s, source, options)) return "accepted";
    snprintf(text, sizeof text, "%s:%d:%d: %s", s.error.file, s.error.line, s.error.column,
             s.error.message);
    return text;
}

/* ---- JSON ---- */

static char json_text[256];

static void read_json(progsg__job *job, void *context) {
    const char *text = (const char *)context;
    const progsg__json *root =
        progsg__json_read(job, progsg__text_file(job, &job->scratch, "j", text, strlen(text)));
    progsg__writer out = progsg__writer_make(json_text, sizeof json_text);
    for (const progsg__json *item = root->first; item; item = item->next) {
        if (item->text) progsg__write_json_string(&out, item->text);
        progsg__write(&out, "%.2f ", item->number);
    }
}

static const char *json(const char *text) {
    progsg_error error;
    if (!progsg__job_run(NULL, 0, read_json, (void *)text, NULL, &error))
        snprintf(json_text, sizeof json_text, "%d:%d %.200s", error.line, error.column,
                 error.message);
    return json_text;
}

static void test_json(void) {
    char deep[100] = {0};
    CHECK_TEXT(json("\xEF\xBB\xBF{\"a\": -1.5e1,\r\n\"b\": true, \"c\": [null]}\r\n"),
               "-15.00 1.00 0.00 ");
    CHECK_TEXT(json("[\"\\u00e9\\ud83d\\ude00\\n\\\"\\/\"]"),
               "\"\xC3\xA9\xF0\x9F\x98\x80\\u000a\\\"/\"0.00 ");
    CHECK_TEXT(json("{\r\n \"a\": 1,\r\n}"),
               "3:1 invalid JSON: expected a name in double quotes; remove the comma before this");
    CHECK_CONTAINS(json("// mine\n{}"), "1:1 invalid JSON: expected a value; remove the comment");
    CHECK_CONTAINS(json("{'a': 1}"), "use double quotes");
    CHECK_CONTAINS(json("[-Infinity]"), "write null or a number");
    CHECK_CONTAINS(json("[\xC2\xA0]"), "not ASCII");
    CHECK_TEXT(json("]"), "1:1 invalid JSON: expected a value");
    CHECK_CONTAINS(json("[1, \"x"), "a closing quote, but the file ends");
    CHECK_CONTAINS(json("[1] 2"), "1:5");
    CHECK_CONTAINS(json("[\"\\ud83d\"]"), "that is a character");
    CHECK_CONTAINS(json((char *)memset(deep, '[', sizeof deep - 1)), "nested more than 64");
}

/* ---- Targets ---- */

static void test_flow_follows_pragmas(void) {
    const char *tripcount = "#pragma HLS loop_tripcount max=64";
    if (LOAD(&s, nest("", "", ""), plain)) CHECK_TEXT(s.space->target.name, "vitis-2021.1");
    if (LOAD(&s, placeholders(), plain)) CHECK_TEXT(s.space->target.name, "merlin-2021.1");
    if (LOAD(&s, nest("", "", tripcount), with("Merlin-2018.3", 0)))
        CHECK_TEXT(progsg_space_info(s.space).flow, "merlin");
    if (LOAD(&s, nest("", "#pragma HLS pipeline", ""), with("merlin-2020.2", 0)))
        CHECK_EQUAL(s.regions[1].pipeline, PROGSG__FLATTEN);
    CHECK_CONTAINS(refusal(placeholders(), with("vitis-2025.1", 0)), "k.c:3:1: '#pragma ACCEL");
    CHECK_CONTAINS(refusal(nest("", "", "#pragma HLS unroll"), with("merlin", 0)),
                   "choose a vitis target");
    CHECK_CONTAINS(refusal(nest("", "", ""), with("quartus", 0)), "merlin-2018.3");
    progsg_space_options options = plain;
    options.no_auto = 1;
    CHECK_CONTAINS(refusal(placeholders(), options), "--no-auto is for Vitis");
    options.clock_ns = 250;
    CHECK_CONTAINS(refusal(nest("", "", ""), options), "from 1 to 50 ns");
}

static void test_devices(void) {
    static const char *const cases[][4] = {
        {"xcu200-fsgd2104-2-e", "U200", "", "xcu200-fsgd2104-2-e"},
        {"Alveo U55C", "U55C", "U200", "xcu55c-fsvh2892-2L-e"},
        {"xilinx_u250_gen3x16_xdma_4_1_202210_1", "U250", "U200", "xcu250-figd2104-2L-e"},
        {"ZCU104", "ZU7EV", "", "xczu7ev-ffvc1156-2-e"},
        {"xc7z020clg484-1", "7Z020", "ZU7EV", "xc7z020clg484-1"},
        {"PYNQ-Z2", "7Z020", "ZU7EV", "xc7z020-clg400-1"},
        {"XCK26", "K26", "ZU7EV", "xck26-sfvc784-2LV-c"}};
    progsg_space_options options = plain;
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        options.device = cases[i][0];
        if (!LOAD(&s, nest("", "", ""), options)) continue;
        progsg_info info = progsg_space_info(s.space);
        CHECK_TEXT(info.device, cases[i][1]);
        CHECK_TEXT(info.stand_in ? info.stand_in : "", cases[i][2]);
        CHECK_TEXT(s.space->part, cases[i][3]);
    }
    options.device = "zu7ev";
    if (LOAD(&s, placeholders(), options)) {
        CHECK_TEXT(progsg_space_info(s.space).stand_in, "U200");
        CHECK_EQUAL(progsg_space_info(s.space).capacity.dsp, 1728);
    }
    options.device = "u2000";
    CHECK_CONTAINS(refusal(placeholders(), options), "unknown device 'u2000'");
}

/* ---- Pragmas ---- */

static void test_merlin_spellings(void) {
    if (LOAD(&s,
             nest("#pragma ACCEL tile factor = 8 parallel_factor=2\n#pragma accel Pipeline II=N",
                  "#pragma ACCEL parallel\n#pragma ACCEL reduction variable=y", ""),
             plain)) {
        CHECK(s.regions[1].tile == 4 && s.regions[1].unroll == 2);
        CHECK(s.regions[1].pipeline == PROGSG__ON && s.regions[1].interval == 4);
        CHECK(s.regions[2].unroll == PROGSG__COMPLETE && s.regions[2].reduction == PROGSG__ON);
        CHECK(count_flags(s.design.reduced) > 0);
    }
    if (LOAD(&s, nest("#pragma ACCEL parallel factor=2 flatten", "#pragma ACCEL parallel off", ""),
             plain))
        CHECK(s.regions[1].unroll == 2 && s.regions[2].unroll == PROGSG__COMPLETE);
    if (LOAD(&s,
             nest("#pragma ACCEL interface variable=a bus_bitwidth=128 burst_off",
                  "#pragma ACCEL cache variable=a\n#pragma ACCEL parallel off reduction\n"
                  "#pragma ACCEL false_dependence variable=y",
                  ""),
             plain)) {
        CHECK(array("a")->bus_bits == 128 && array("a")->no_burst && array("a")->cached_in == 2);
        CHECK(s.regions[2].unroll == 1 && s.regions[2].reduction == PROGSG__ON);
        CHECK(count_flags(s.design.waived) > 0 && count_flags(s.design.reduced) == 0);
    }
    if (LOAD(&s, nest("", "", "#pragma ACCEL parallel factor=2"), plain) &&
        CHECK_EQUAL(s.space->note_count, 1)) {
        CHECK_EQUAL(s.regions[2].unroll, 0);
        CHECK_CONTAINS(s.space->notes[0].text, "no loop follows");
    }
}

static void test_vitis_spellings(void) {
    if (LOAD(&s,
             nest("#pragma HLS ARRAY_PARTITION variable=a cyclic factor=N/2 dim=0\n"
                  "#pragma HLS array_reshape variable=b\n"
                  "#pragma HLS INTERFACE mode=m_axi port=y bundle=one\n"
                  "#pragma HLS INTERFACE s_axilite port=return\n"
                  "#pragma HLS bind_storage variable=b type=ram_2p",
                  "#pragma HLS pipeline off=true\n#pragma HLS loop_flatten off",
                  "#pragma HLS PIPELINE II=2 rewind style=frp\n#pragma HLS unroll factor=N*2\n"
                  "#pragma HLS dependence variable=y inter false"),
             plain)) {
        CHECK(array("a")->partition[0] == PROGSG__CYCLIC && array("a")->factor[1] == 2);
        CHECK(array("b")->partition[0] == PROGSG__SPLIT && array("y")->bundle == 1);
        CHECK(s.regions[1].pipeline == PROGSG__OFF && s.regions[1].flatten == PROGSG__OFF);
        CHECK(s.regions[2].interval == 2 && s.regions[2].unroll == 8);
        CHECK(count_flags(s.design.waived) > 0);
        CHECK(s.space->note_count == 2 && s.space->notes[1].line == 7);
    }
    if (LOAD(&s, nest("#pragma HLS pipeline", "", "#pragma HLS dependence variable=y inter true"),
             plain))
        CHECK(s.regions[0].pipeline == PROGSG__ON && count_flags(s.design.waived) == 0);
}

static int32_t least_distance(const progsg__facts *facts) {
    int32_t least = INT32_MAX;
    for (int32_t d = 0; d < facts->dependence_count; d++)
        if (facts->dependences[d].kind == PROGSG__DEPENDENCE_FLOW)
            least = PROGSG__MIN(least, facts->dependences[d].distance);
    return least;
}

static void test_promised_distances(void) {
#define BINS(pragma, index)                                                                      \
    "void top(int k[64], float h[64]) { L: for (int i = 1; i < 64; i++) {\n" pragma "\nh[" index \
    "] += h[i - 1] + 1; } }"
    progsg_space_options scripted = {0};
    scripted.tcl = "set_directive_dependence -variable h -type inter -distance 6 top/L";
    if (LOAD(&s, BINS("#pragma HLS dependence variable=h RAW distance=8 true", "k[i]"), plain)) {
        CHECK_EQUAL(least_distance(s.space->facts), 8);
        CHECK_EQUAL(least_distance(s.kernel->facts), 1);
        CHECK_EQUAL(s.space->note_count, 0);
    }
    if (LOAD(&s, BINS("", "k[i]"), scripted)) CHECK_EQUAL(least_distance(s.space->facts), 6);
    if (LOAD(&s, BINS("", "i"), scripted)) CHECK_EQUAL(least_distance(s.space->facts), 1);
    if (LOAD(&s, BINS("#pragma HLS dependence variable=h WAR distance=8", "k[i]"), plain))
        CHECK_EQUAL(least_distance(s.space->facts), 1);
}

static void test_pragmas_about_data_and_calls(void) {
    if (LOAD(&s,
             nest("#pragma ACCEL interface variable=a bus_bitwidth=off memory_burst=off\n"
                  "#pragma ACCEL interface variable=b burst_off\n#pragma ACCEL interface "
                  "variable=y depth=12\n"
                  "#pragma ACCEL loop_flatten",
                  "#pragma ACCEL loop_flatten off", ""),
             plain)) {
        CHECK(array("a")->bus_bits == 32 && array("a")->no_burst && array("b")->no_burst);
        CHECK(!array("y")->no_burst && !array("y")->bus_bits);
        CHECK(s.regions[1].flatten == PROGSG__ON && s.regions[2].flatten == PROGSG__OFF);
    }
    CHECK_CONTAINS(
        refusal(nest("#pragma ACCEL interface variable=a bus_bitwidth=48", "", ""), plain),
        "power of two");
    CHECK_CONTAINS(
        refusal(nest("#pragma ACCEL interface variable=a bus_bitwidth=1024", "", ""), plain),
        "up to 512");
    if (LOAD(&s,
             nest("#pragma HLS stream variable=a\n#pragma HLS stream variable=b type=pipo\n"
                  "#pragma HLS stream variable=y off\n#pragma HLS unroll\n#pragma HLS dataflow off",
                  "#pragma HLS dependence variable=y intra false",
                  "#pragma HLS dependence variable=z false"),
             plain)) {
        CHECK(array("a")->is_fifo && !array("b")->is_fifo && !array("y")->is_fifo);
        CHECK(!s.regions[0].dataflow && count_flags(s.design.waived) == 0 &&
              s.space->note_count == 3);
    }
    if (LOAD(&s,
             nest("#pragma HLS interface m_axi port=a max_widen_bitwidth=128\n#pragma HLS "
                  "interface axis port=b",
                  "", "#pragma HLS dependence class=array direction=WAW dependent=false"),
             plain))
        CHECK(array("a")->bus_bits == 128 && array("b")->is_fifo &&
              count_flags(s.design.waived) == 1);
    if (LOAD(&s,
             "void f(int *a) { for (int i = 0; i < 4; i++) a[i]++; }\n"
             "void g(int *a) {\n#pragma HLS inline off\nf(a); }\n"
             "void top(int a[4]) {\n#pragma HLS inline recursive\ng(a); }",
             plain))
        CHECK(s.regions[1].inlined == PROGSG__OFF && s.regions[2].inlined == PROGSG__ON);
    progsg_space_options late = plain;
    late.tcl = "set_directive_loop_tripcount -max 9 top/L";
    CHECK_CONTAINS(
        refusal("void top(int a[8], int n) { L: for (int i = 0; i < n; i++) a[i] = 0; }", late),
        "counted without this script");
    CHECK_TEXT(refusal("void top(int a[8]) { L: for (int i = 0; i < 8; i++) a[i] = 0; }", late),
               "accepted");
}

static void test_bad_pragmas(void) {
    static const char *const cases[][2] = {
        {"ACCEL pipeline fg", "k.c:3:24: 'pipeline' has no clause 'fg'"},
        {"ACCEL paralel", "unknown or cannot be modelled"},
        {"ACCEL tile", "needs factor"},
        {"ACCEL tile factor=8 parallel_factor=3", "must divide"},
        {"ACCEL parallel factor=0", "a constant from 1"},
        {"ACCEL parallel factor=auto{a.b}", "needs a name"},
        {"ACCEL parallel reduction=auto{R}", "auto{R} cannot stand here"},
        {"ACCEL parallel factor=auto{X}\n#pragma ACCEL pipeline auto{X}", "another kind of value"},
        {"HLS pipeline II=M", "not 'M'"},
        {"HLS unroll facter=2", "no clause 'facter'"},
        {"HLS array_partition variable=c complete", "names 'c'"},
        {"HLS array_partition variable=a cyclic", "needs a factor"},
        {"HLS array_partition variable=a dim=3", "no such dimension"},
        {"HLS array_partition variable=a type=round", "cyclic, block or complete"},
        {"HLS interface port=a", "known mode"},
        {"HLS pipelined", "cannot be modelled"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++) {
        char pragma[128];
        snprintf(pragma, sizeof pragma, "#pragma %s", cases[i][0]);
        CHECK_CONTAINS(refusal(nest(pragma, "", ""), plain), cases[i][1]);
    }
}

static void test_call_sites(void) {
    if (!LOAD(
            &s,
            "static void clear(int row[8]) {\n#pragma HLS inline off\n"
            "#pragma HLS array_partition variable=row cyclic factor=2\n"
            "  for (int i = 0; i < 8; i++) {\n#pragma HLS unroll factor=auto{U}\n row[i] = 0; } }\n"
            "void top(int a[4][8], int b[8]) { clear(a[1]); clear(b); }",
            plain) ||
        !SET(&s, "U-4"))
        return;
    CHECK(s.regions[1].inlined == PROGSG__OFF && s.regions[3].inlined == PROGSG__OFF);
    CHECK(s.regions[2].unroll == 4 && s.regions[4].unroll == 4);
    CHECK(!array("a")->partition[0] && array("a")->factor[1] == 2 && array("b")->factor[0] == 2);
}

static void test_tcl(void) {
    static const char *const bad[][2] = {
        {"\nset_directive_unroll top/none", "d.tcl:2:22: function 'top' has no loop"},
        {"set_directive_unroll main/rows", "neither the top function"},
        {"set_directive_unroll -factor $n top/rows", "not evaluated"},
        {"set n [expr 2]; set_directive_unroll -factor $n top/rows", "not evaluated"},
        {"set n 2; incr n; set_directive_unroll -factor $n top/rows", "not evaluated"},
        {"set_directive_unroll \"top/rows", "never closed"},
        {"set_directive_unroll -factor", "needs a value"},
        {"set_directive_pipeline -II 2", "needs a location"},
        {"if {1} {\n set_directive_pipeline top/rows\n}", "inside 'if'"}};
    progsg_space_options options = plain;
    options.tcl_name = "d.tcl";
    options.tcl = "\xEF\xBB\xBF# a comment; set_directive_unroll top/rows \\\r\n still one\r\n"
                  "set_top top\r\nset_directive_pipeline -off \"top/rows\" ;# why\r\n"
                  "set_directive_pipeline -II 2 \\\r\n  -rewind {top/columns}; "
                  "set f 8; set in top/columns; set_directive_unroll -factor=$f \"${in}\"\r\n"
                  "set_directive_array_partition -type block -factor 2 -dim 2 top a\r\n"
                  "set_directive_interface -mode m_axi -bundle x top b\r\n"
                  "set_directive_interface -mode s_axilite top\r\n"
                  "set_directive_dependence -variable y -type inter -dependent false top/columns";
    if (LOAD(&s, nest("", "", "#pragma HLS unroll factor=2"), options) &&
        LOAD(&other,
             nest("#pragma HLS array_partition variable=a block factor=2 dim=2\n"
                  "#pragma HLS interface m_axi port=b",
                  "#pragma HLS pipeline off",
                  "#pragma HLS pipeline II=2\n#pragma HLS unroll factor=8\n"
                  "#pragma HLS dependence variable=y inter false"),
             plain))
        CHECK(same_design(&s, &other) && s.space->note_count == 0);
    for (int i = 0; i < PROGSG__COUNT(bad); i++) {
        options.tcl = bad[i][0];
        CHECK_CONTAINS(refusal(nest("", "", ""), options), bad[i][1]);
    }
}

/* ---- Keys ---- */

static void test_merlin_keys(void) {
    static const char *const bad[][2] = {{"W-1", "no parameter 'W'; its parameters are P, T, U, V"},
                                         {"U-1.U-2", "gives U twice"},
                                         {"U-0", "U cannot be '0'; it takes a positive"},
                                         {"U-99999999999", "U cannot be"},
                                         {"P-2", "off, NA (the bare pragma) or flatten"},
                                         {"P-", "P cannot be ''"},
                                         {"U", "not ID-VALUE"},
                                         {"U-2.", "not ID-VALUE"}};
    if (!LOAD(&s, placeholders(), plain)) return;
    CHECK_TEXT(s.key, "P-off.T-1.U-1.V-1");
    SET(&s, " V-7 .\tP-NA\t ");
    CHECK_TEXT(s.key, "P-NA.T-1.U-1.V-7");
    SET(&s, "lv2:V-7.P-NA");
    CHECK_TEXT(s.key, "P-NA.T-1.U-1.V-7");
    CHECK(s.regions[1].pipeline == PROGSG__ON && s.regions[1].unroll == 1 &&
          s.regions[2].unroll == 7);
    CHECK_EQUAL(progsg_point_key(s.space, s.point, s.key, 5), 16);
    CHECK_TEXT(s.key, "P-NA");
    for (int i = 0; i < PROGSG__COUNT(bad); i++)
        if (CHECK(!try_key(&s, bad[i][0]))) CHECK_CONTAINS(s.error.message, bad[i][1]);
    int32_t two[] = {PROGSG__VALUE_OFF, 1, 2, 1}, sixteen[] = {PROGSG__VALUE_OFF, 1, 16, 9};
    CHECK(progsg__space_compare(s.space, sixteen, two) < 0 &&
          !progsg__space_compare(s.space, two, two));
}

static void test_vitis_keys(void) {
    static const progsg__region_choice unset;
    if (!LOAD(&s,
              nest("#pragma HLS array_partition variable=a type=auto{T} factor=auto{F} dim=auto{D}",
                   "",
                   "#pragma HLS pipeline auto{P} II=auto{I}\n#pragma HLS unroll factor=auto{U}"),
              plain))
        return;
    CHECK(memcmp(&s.regions[2], &unset, sizeof unset) == 0 && !array("a")->partition[0]);
    CHECK(progsg__space_satisfied(s.space, s.point));
    SET(&s, "P-   .I-NA.U-complete.T-complete.F-NA.D-2");
    CHECK_TEXT(s.key, "D-2.F-NA.I-NA.P-   .T-complete.U-complete");
    CHECK(s.regions[2].pipeline == PROGSG__ON && s.regions[2].interval == 0);
    CHECK(s.regions[2].unroll == PROGSG__COMPLETE && array("a")->partition[1] == PROGSG__SPLIT);
    SET(&s, "P-NA.I-1.U-3.T-block.F-5.D-NA");
    CHECK(!s.regions[2].pipeline && !s.regions[2].interval && s.regions[2].unroll == 3);
    CHECK(array("a")->partition[0] == PROGSG__BLOCK && array("a")->factor[0] == 5);
    CHECK(!try_key(&s, "T-cyclic.F-NA") && strstr(s.error.message, "needs a factor"));
    CHECK(!try_key(&s, "T-complete.D-3") && strstr(s.error.message, "no such dimension"));
}

/* ---- Configs ---- */

static progsg_space_options config(const char *u, const char *v) {
    static char text[2048];
    progsg_space_options options = plain;
    snprintf(text, sizeof text,
             "{\"design-space.definition\": {\n\"U\": {\"default\": 1, \"options\": \"%s\"},\n"
             "\"V\": {\"default\": 1, \"options\": \"%s\"},\n"
             "\"P\": {\"default\": \"off\", \"options\": \"[x for x in ['off','','flatten']]\"},\n"
             "\"T\": {\"default\": 2, \"options\": [1, 2]}}, \"timeout.hls\": 1}",
             u, v);
    options.config = text;
    options.config_name = "c.json";
    return options;
}

static void test_python(void) {
    static const char *const cases[][2] = {
        {"[x for x in range(1,10) if x&(x-1)==0]", "1,2,4,8"},
        {"range(1,4)+[16,2]+list(range(9,5,-2))", "1,2,3,16,9,7"},
        {"[2**i for i in range(5) if i*T<=4]", "1,2,4"},
        {"[x for x in [1,2,3] if x==1 or x==2 and P!='off']", "1"},
        {"[x for x in range(1,9) if 2<x*T<=8 if not x==3]", "2,4"},
        {"[x for x in [1,2,3] if P in ('off','') and x not in [2]]", "1,3"},
        {"[x for x in [1,2,3] if (x if T==2 else 0)%2]", "1,3"},
        {"[7//2, -2**2+6, int(7/2)+1, 1<<3|1, min(5,ceil(log(100,2))), -7%4]", "3,2,4,9,5,1"},
        {"[x for x in [4] if T==1]+[x for x in [4,5] if T==2]", "4,5"},
        {"[x for x in [1,2] if x==1 or 1/(T-2)]", "1"},
        {"[int(sqrt(17)), floor(exp(2)), int(log10(1000.5)), abs(-9), int(fmod(17, 6))]",
         "4,7,3,9,5"},
        {"[6^3, 64>>2, max(2, 11), -int(-2.5), ceil(log(100)), pow(3, 2), int(log2(4096))]",
         "5,16,11,2,9,12"},
        {"[x for x in range(1,6) if x>=2 and not x>4]", "2,3,4"},
        {"[1 + sqrt(-1) + log(0) + log2(0) + log10(-1) + 1//0 + 1%0 + fmod(1,0) + 0**2 + "
         "(-1)**0.5]",
         "1"},
        {"[x for x in [1,2] if 10**(200*x) == 10**300 and (2**70 | 1) == x]", "1"}};
    for (int i = 0; i < PROGSG__COUNT(cases); i++)
        if (LOAD(&s, placeholders(), config(cases[i][0], "[1]")))
            CHECK_TEXT(allowed("U"), cases[i][1]);
}

static void test_bad_configs(void) {
    static const char *const cases[][2] = {
        {"[x for x in [1] if W>1]", "c.json:2:52: in the options of U, at 'W': no parameter"},
        {"[x for x in [1] if U>1]", "depend on itself"},
        {"[x for x in [1] if P!='flaten']", "no pragma has this value"},
        {"[1,2", "at their end: expected ']'"},
        {"[T]", "only a comprehension's condition"},
        {"[1,'off']", "option 2 of U must be a positive"},
        {"[]", "has 0 options"},
        {"range(10**9)", "more than 16384"}};
    char deep[200] = "[";
    for (int i = 0; i < PROGSG__COUNT(cases); i++)
        CHECK_CONTAINS(refusal(placeholders(), config(cases[i][0], "[1]")), cases[i][1]);
    memset(deep + 1, '(', 150);
    CHECK_CONTAINS(refusal(placeholders(), config(deep, "[1]")), "nested too deeply");
    progsg_space_options options = plain;
    options.config = "{\"U\": [\"1\", \"2\"], \"V\": [4], \"P\": [\"NA\"]}";
    CHECK_CONTAINS(refusal(placeholders(), options), "k.c:4:1: <config> does not define T");
    CHECK_CONTAINS(refusal(nest("", "", ""), options), "<config>:1:2: the source has no auto{U}");
}

static void test_repair(void) {
    if (!LOAD(&s, placeholders(),
              config("[x for x in [1,2,6,8] if x*V<=12]",
                     "[x for x in [1,2,4] if x==1 or P!='flatten']")))
        return;
    CHECK_EQUAL(progsg_space_info(s.space).size, 72);
    SET(&s, "U-8.V-2");
    CHECK(!progsg__space_satisfied(s.space, s.point) && progsg__space_repair(s.space, s.point));
    CHECK_TEXT(refresh(&s), "P-off.T-2.U-6.V-2");
    SET(&s, "U-4.V-4.P-flatten");
    CHECK(progsg__space_repair(s.space, s.point));
    CHECK_TEXT(refresh(&s), "P-flatten.T-2.U-2.V-1");

    /* In a cycle, the parameter that comes second answers for both conditions. */
    if (!LOAD(&s, placeholders(),
              config("[x for x in [1,2,4] if x*V<=8]", "[x for x in [1,2,4] if x+U!=5]")))
        return;
    SET(&s, "U-4.V-4");
    CHECK_TEXT(allowed("V"), "1,2,4");
    CHECK_TEXT(allowed("U"), "2");
}

/* ---- Generated spaces ---- */

static void test_generated_merlin(void) {
    char text[4096];
    if (!LOAD(&s, nest("", "", ""), with("merlin", 1))) return;
    CHECK_TEXT(s.key, "__PARA__L0-1.__PARA__L1-1.__PIPE__L0-off.__TILE__L0-1");
    CHECK_TEXT(allowed("__PARA__L0"), "1,2,3,4,6,8,12");
    CHECK_TEXT(allowed("__PARA__L1"), "1,2,4,8,16,32,64");
    CHECK_TEXT(allowed("__TILE__L0"), "1,2,4,8,12");
    progsg_space_options options = with("merlin", 1);
    CHECK(progsg_space_config(s.space, text, sizeof text) < sizeof text);
    options.config = text;
    if (LOAD(&s, nest("", "", ""), options) && SET(&s, "__TILE__L0-4.__PIPE__L0-flatten")) {
        CHECK_TEXT(allowed("__PARA__L0"), "1,2,3");
        CHECK_TEXT(allowed("__PARA__L1"), "1");
    }
    if (LOAD(&s, nest("#pragma ACCEL pipeline flatten\n#pragma ACCEL tile factor=2", "", ""),
             with(NULL, 1)))
        CHECK_TEXT(s.key, "__PARA__L0-1");
    if (LOAD(&s, nest("", "#pragma ACCEL parallel factor=auto{V}", ""), with(NULL, 1)))
        CHECK_TEXT(s.key, "V-1");
}

static void test_generated_vitis(void) {
    if (!LOAD(&s, nest("#pragma HLS interface m_axi port=y", "", ""), with(NULL, 1))) return;
    CHECK(progsg_space_info(s.space).no_auto && s.space->parameter_count == 7);
    CHECK(s.regions[1].pipeline == PROGSG__OFF && s.regions[1].unroll == 0);
    CHECK_TEXT(allowed("__PARA__L0"), "1,2,3,4,6,8,complete");
    SET(&s, "__PIPE__L0-on");
    CHECK_TEXT(allowed("__PARA__L1"), "1");
    CHECK_TEXT(allowed("__PIPE__L1"), "off");
    SET(&s, "__PARA__L1-complete");
    CHECK_TEXT(allowed("__PIPE__L1"), "off");
    if (LOAD(&s,
             "void top(int a[8], int *b) { for (int i = 0; i < 8; i++)\n"
             "for (int j = 0; j < i; j++) b[i] += a[j]; }",
             with(NULL, 1))) {
        CHECK_TEXT(allowed("__PIPE__L0"), "off");
        CHECK_TEXT(allowed("__PARA__L1"), "1,2,4");
        CHECK_EQUAL(s.space->parameter_count, 5);
    }
}

static void match(const char *key, const char *moved, int ports) {
    static progsg__match_answer answers[PROGSG__MATCH_ANSWERS];
    memset(answers, 0, sizeof answers);
    SET(&s, key);
    progsg__space_match(s.space, &s.design, answers, s.point,
                        progsg__space_find(s.space, moved, strlen(moved)), ports);
    refresh(&s);
}

static void test_matching_partitions(void) {
    if (!LOAD(&s, nest("", "", ""), with(NULL, 1))) return;
    match("__PARA__L1-8.__PIPE__L1-on", "__PARA__L1", 1);
    CHECK(array("a")->partition[1] == PROGSG__CYCLIC && array("a")->factor[1] == 8);
    CHECK(array("b")->factor[0] == 8 && !array("a")->partition[0] && !array("y")->partition[0]);
    match("__PARA__L1-8.__PIPE__L1-on", "__PARA__L1", 2);
    CHECK_EQUAL(array("a")->factor[1], 4);
    match("__PARA__L0-3.__PIPE__L0-on", "__PIPE__L0", 1);
    CHECK(array("a")->factor[0] == 3 && array("a")->partition[1] == PROGSG__SPLIT);
    CHECK_EQUAL(array("y")->factor[0], 3);
    if (!LOAD(&s,
              "void top(int a[64], int y[8]) { for (int i = 0; i < 8; i++)\n"
              "for (int k = 0; k < 8; k++) y[i] += a[8 * k + i]; }",
              with(NULL, 1)))
        return;
    match("__PIPE__L0-on", "__PIPE__L0", 1);
    CHECK(array("a")->partition[0] == PROGSG__BLOCK && array("a")->factor[0] == 8);
}

/* ---- Damage ---- */

/* Every truncation of a text, and a seeded change of each byte, gives a space or a message. */
static void damage(const char *source, const char *whole, int is_tcl) {
    static const char letters[] = "\"'\\[]{}()$#;,-/*0 \n";
    uint64_t seed = 1;
    char text[1024];
    int refused = 0;
    if (!LOAD(&s, source, plain)) return;
    for (size_t n = 0, size = strlen(whole); n < 2 * size; n++) {
        progsg_space_options options = plain;
        memcpy(text, whole, size + 1);
        if (n >= size) text[n - size] = letters[random_below(&seed, sizeof letters)];
        *(is_tcl ? &options.tcl : &options.config) = text;
        options.tcl_size = options.config_size = PROGSG__MIN(n, size);
        progsg_space *space = progsg_space_create(s.kernel, &options, &s.error);
        CHECK(space || (s.error.message[0] && s.error.line > 0));
        refused += !space;
        progsg_space_free(space);
    }
    CHECK(refused > 50);
}

static void test_damaged_files(void) {
    damage(
        placeholders(),
        config("[x for x in range(1,9)+[12] if 1<x*T<=8 or P in ['off']]", "[2**i for i in (0,1)]")
            .config,
        0);
    damage(nest("", "", ""),
           "# note\nset_directive_pipeline -II auto{I} \\\n \"top/rows\"\n"
           "set_directive_array_partition -type cyclic -factor=2 {top} a; puts [x]",
           1);
}

typedef struct heap {
    int left, live;
} heap;

static void *heap_alloc(void *user, size_t size) {
    heap *h = (heap *)user;
    if (h->left-- == 0) return NULL;
    h->live++;
    return malloc(size);
}

static void heap_release(void *user, void *block, size_t size) {
    ((heap *)user)->live -= size > 0;
    free(block);
}

static void test_failing_allocations(void) {
    const char *source = nest("", "", "");
    heap h = {-1, 0};
    progsg_parse_options parsing = {0};
    progsg_allocator allocator = {heap_alloc, heap_release, &h};
    parsing.allocator = allocator;
    progsg_kernel *kernel = progsg_parse(source, strlen(source), &parsing, NULL);
    progsg_space_options options = with(NULL, 1);
    progsg_space *space = NULL;
    for (int n = 0, live = h.live; CHECK(kernel) && !space; n++) {
        h.left = n;
        space = progsg_space_create(kernel, &options, &s.error);
        if (!CHECK(space ? n > 1 : s.error.status == PROGSG_OUT_OF_MEMORY && h.live == live)) break;
    }
    progsg_space_free(space);
    progsg_kernel_free(kernel);
    CHECK_EQUAL(h.live, 0);
}

int main(void) {
    RUN(test_json);
    RUN(test_flow_follows_pragmas);
    RUN(test_devices);
    RUN(test_merlin_spellings);
    RUN(test_vitis_spellings);
    RUN(test_promised_distances);
    RUN(test_pragmas_about_data_and_calls);
    RUN(test_bad_pragmas);
    RUN(test_call_sites);
    RUN(test_tcl);
    RUN(test_merlin_keys);
    RUN(test_vitis_keys);
    RUN(test_python);
    RUN(test_bad_configs);
    RUN(test_repair);
    RUN(test_generated_merlin);
    RUN(test_generated_vitis);
    RUN(test_matching_partitions);
    RUN(test_damaged_files);
    RUN(test_failing_allocations);
    unload(&s);
    unload(&other);
    return finish();
}
