/* Vitis's directives and settings, from Tcl and from hls_config.cfg. */
#include "sample_nest.h"

static sample other;

static void test_directives(void) {
    static const char *const bad[][2] = {
        {"\nset_directive_unroll top/none", "d.tcl:2:22: function 'top' has no loop"},
        {"set_directive_unroll main/rows", "neither the top function"},
        {"set_directive_unroll -factor $n top/rows", "not evaluated"},
        {"set n [expr 2]; set_directive_unroll -factor $n top/rows", "not evaluated"},
        {"set n 2; incr n; set_directive_unroll -factor $n top/rows", "not evaluated"},
        {"set_directive_unroll \"top/rows", "never closed"},
        {"set_directive_unroll -factor", "needs a value"},
        {"set_directive_pipeline -II 2", "needs a location"},
        {"set_directive_interface -mode m_axi -bundle {x\nint y;} top b", "cannot hold a line end"},
        {"set_top top\nsource directives.tcl", "d.tcl:2:1: 'source' is not followed"},
        {"[hls]\nset_directive_pipeline top/rows", "d.tcl:2:1: expected key=value"},
        {"[hls]\r\n\r\nsyn.directive.unroll=top/none", "d.tcl:3:22: function 'top' has no loop"},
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

static int load_script(const char *text, progsg_space_options options) {
    options.tcl = text;
    return LOAD(&s, nest("", "", ""), options);
}

static const char config[] = "\xEF\xBB\xBF# Made by hand\r\npart=xc7z020clg484-1\r\n\r\n[hls]\r\n"
                             "flow_target=vivado\r\nclock = 125MHz  # or so\r\nsyn.top=top\r\n"
                             "syn.file=my kernel.c\r\ntb.file=bench.c\r\n"
                             "syn.compile.pipeline_loops=0\r\n"
                             "; syn.directive.unroll=top/rows\r\n"
                             "syn.directive.pipeline=off top/rows\r\n"
                             "syn.directive.pipeline = top/columns II = 2 rewind=true # why\r\n"
                             "  hls.syn.directive.unroll=factor=8 \"top/columns\"\r\n"
                             "syn.directive.array_partition=dim=2 type=block factor=2 top a\r\n"
                             "syn.directive.interface=top mode=m_axi port=b";

static void test_configuration_file(void) {
    if (!load_script(config, plain) ||
        !LOAD(&other,
              nest("#pragma HLS array_partition variable=a block factor=2 dim=2\n"
                   "#pragma HLS interface m_axi port=b",
                   "#pragma HLS pipeline off",
                   "#pragma HLS pipeline II=2\n#pragma HLS unroll factor=8"),
              plain))
        return;
    progsg_info info = progsg_space_info(s.space);
    CHECK(same_design(&s, &other) && info.note_count == 0);
    CHECK_TEXT(info.device, "7Z020");
    CHECK(info.clock_ns == 8 && info.no_auto && !info.unsafe_math);
}

static void test_settings(void) {
    static const char script[] = "set part xczu7ev-ffvc1156-1-e; set_part $part\n"
                                 "create_clock -period 3.33 -name default\n"
                                 "config_compile -unsafe_math_optimizations -pipeline_loops=0\n"
                                 "set_directive_pipeline top/rows";
    static const char *const noted[][2] = {
        {"set_part xc7a35t", "'xc7a35t' is ignored: it is no known device"},
        {"create_clock -period $later", "give --clock"},
        {"config_compile -pipeline_loops 8 -unsafe_math_optimizations=false", "'-pipeline_loops'"},
        {"open_solution -flow_target vitis one", "the Vivado flow"},
        {"add_files k.c -cflags \"-DN=8\"", "give -D"},
        {"syn.op=op:fadd latency:2", "'syn.op' is ignored"}};
    progsg_space_options given = plain;
    given.device = "u250";
    given.clock_ns = 5;
    if (load_script(script, plain)) {
        progsg_info info = progsg_space_info(s.space);
        CHECK_TEXT(s.space->part, "xczu7ev-ffvc1156-1-e");
        CHECK(info.capacity.dsp == 1728 && !info.stand_in && info.note_count == 0);
        CHECK_NEAR(info.clock_ns, 3.33, 1e-9);
        CHECK(info.no_auto && info.unsafe_math);
    }
    if (load_script(script, given)) {
        CHECK_TEXT(s.space->target.device, "U250");
        CHECK(s.space->target.clock_ns == 5 && s.space->note_count == 2);
    }
    for (int i = 0; i < PROGSG__COUNT(noted); i++) {
        if (!load_script(noted[i][0], plain) || !CHECK_EQUAL(s.space->note_count, 2)) continue;
        const progsg__target *target = &s.space->target;
        CHECK_CONTAINS(s.space->notes[0].text, noted[i][1]);
        CHECK(target->clock_ns == 4 && !target->no_auto && !target->unsafe_math);
    }
}

static void test_damaged_files(void) {
    damage(nest("", "", ""),
           "# note\nset_directive_pipeline -II auto{I} \\\n \"top/rows\"\n"
           "set_directive_array_partition -type cyclic -factor=2 {top} a; puts [x]",
           1);
    damage(nest("", "", ""), config, 1);
}

int main(void) {
    RUN(test_directives);
    RUN(test_configuration_file);
    RUN(test_settings);
    RUN(test_damaged_files);
    unload(&s);
    unload(&other);
    return finish();
}
