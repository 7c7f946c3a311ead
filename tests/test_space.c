/* Keys, ds_config.json and generated spaces. */
#include "sample_nest.h"

#include "../tools/src/design/match.h"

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

static void test_damaged_configs(void) {
    damage(
        placeholders(),
        config("[x for x in range(1,9)+[12] if 1<x*T<=8 or P in ['off']]", "[2**i for i in (0,1)]")
            .config,
        0);
}

int main(void) {
    RUN(test_merlin_keys);
    RUN(test_vitis_keys);
    RUN(test_python);
    RUN(test_bad_configs);
    RUN(test_repair);
    RUN(test_generated_merlin);
    RUN(test_generated_vitis);
    RUN(test_matching_partitions);
    RUN(test_damaged_configs);
    unload(&s);
    return finish();
}
