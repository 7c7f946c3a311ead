/* Targets, and the meaning of Merlin's and Vitis's pragmas in all their spellings. */
#include "sample_nest.h"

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
        {"zybo_z7_20", "7Z020", "ZU7EV", "xc7z020-clg400-1"},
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
    CHECK_TEXT(refusal("// C++\n#include <hls_stream.h>\n"
                       "int top(int n) { hls::stream<int> p, q;\n"
                       "#pragma HLS interface axis port=return\n#pragma HLS stream variable=p,q\n"
                       "p << n; q << p.read(); return q.read(); }",
                       plain),
               "accepted");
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
        {"HLS array_partition variable=a,b complete", "write one directive for each"},
        {"HLS array_partition variable=a variable=b", "write one directive for each"},
        {"HLS dependence variable=b, y false", "several variables"},
        {"ACCEL parallel factor=2 reduction=b,y", "write one clause for each"},
        {"HLS dependence variable=y dependent=ture", "dependent cannot be 'ture'"},
        {"HLS dependence variable=y type=intr false", "it takes: inter intra"},
        {"HLS dependence variable=y direction=RWA false", "direction cannot be"},
        {"HLS stream variable=y type=pip", "type cannot be"},
        {"HLS pipeline off=no", "off cannot be 'no'"},
        {"ACCEL loop_tripcount max=3", "write '#pragma HLS loop_tripcount'"},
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

int main(void) {
    RUN(test_flow_follows_pragmas);
    RUN(test_devices);
    RUN(test_merlin_spellings);
    RUN(test_vitis_spellings);
    RUN(test_promised_distances);
    RUN(test_pragmas_about_data_and_calls);
    RUN(test_bad_pragmas);
    RUN(test_call_sites);
    unload(&s);
    return finish();
}
