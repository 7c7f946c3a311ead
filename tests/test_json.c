/* The reader of JSON: values, places, and messages that name the cause. */
#include "../tools/src/base/json.h"
#include "check.h"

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

int main(void) {
    RUN(test_json);
    return finish();
}
