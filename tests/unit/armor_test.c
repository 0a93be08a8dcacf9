#include "io/filter/armor.h"

#include <string.h>

#include "kernels/base/numbers.h"
#include "tests/support/base64_text.h"
#include "tests/support/check.h"
#include "tests/support/memory_stream.h"

#define BEGIN "-----BEGIN AGE ENCRYPTED FILE-----"
#define END "-----END AGE ENCRYPTED FILE-----"
#define HALF "YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+"

static uint8_t data[400000];

static gc_status decode(const char *text, size_t length, size_t size, size_t step)
{
    struct memory_sink result;
    gc_status status = memory_decode(&result, gc_armor_push_decoder, text, length, step);
    CHECK(status != GC_OK || memory_holds(&result, data, size));
    gc_sink_destroy(&result.sink);
    return status;
}

static void check_both_ways(size_t size, size_t step)
{
    char *text = base64_text(BEGIN "\n", data, size, 64, "\n", END "\n");
    struct memory_sink result;
    struct gc_sink *sink = memory_sink_open(&result);

    CONTEXT("%zu bytes, %zu at a time", size, step);
    CHECK_OK(gc_armor_push_encoder(&sink, NULL));
    CHECK_OK(memory_encode(sink, data, size, step));
    CHECK(memory_holds(&result, text, strlen(text)));
    CHECK_OK(decode(text, strlen(text), size, step));
    gc_sink_destroy(sink);
    free(text);
}

static void matches_nettle_at_every_length(void)
{
    for (size_t size = 0; size <= 200; size++)
        check_both_ways(size, 1 + size % 11);
    check_both_ways(sizeof data, sizeof data);
    check_both_ways(sizeof data - 1, 4099);
}

static void takes_crlf_and_whitespace_however_the_input_is_split(void)
{
    char *text = base64_text("\n\r \t\n" BEGIN "\r\n", data, 100, 64, "\r\n", END "\r\n \t\n");
    for (size_t step = 1; step <= strlen(text); step++)
        CHECK_OK(decode(text, strlen(text), 100, step));
    free(text);
}

static void takes_the_indentation_of_the_begin_line(void)
{
    char *text = base64_text("    " BEGIN "\n    ", data, 100, 64, "\n    ", END "\n");
    for (size_t step = 1; step <= strlen(text); step++)
        CHECK_OK(decode(text, strlen(text), 100, step));
    CHECK(decode(text + 1, strlen(text + 1), 100, 7) == GC_ERR_FORMAT);
    free(text);
}

static void takes_one_kib_of_whitespace_on_each_side(void)
{
    for (int extra = 0; extra < 3; extra++) {
        char text[4096];
        int length = snprintf(text, sizeof text, "%*s\n" BEGIN "\n" END "\n%*s",
                              1023 + (extra == 1), "", 1024 + (extra == 2), "");
        CHECK(decode(text, (size_t)length, 0, 100) == (extra ? GC_ERR_FORMAT : GC_OK));
    }
}

static void every_cut_fails_but_that_of_the_last_line_end(void)
{
    char *text = base64_text(BEGIN "\n", data, 100, 64, "\n", END);
    for (size_t length = 0; length < strlen(text); length++)
        CHECK(decode(text, length, 100, 7) == GC_ERR_FORMAT);
    CHECK_OK(decode(text, strlen(text), 100, 7));
    free(text);
}

static void refuses_every_other_form(void)
{
    static const char *const cases[][2] = {
        {"hello\n" BEGIN "\nQUJD\n" END, "offset 0: expected the line -----BEGIN"},
        {"-----BEGIN AGE FILE-----\nQUJD\n" END, "expected the line -----BEGIN"},
        {BEGIN " \nQUJD\n" END, "offset 34: a line must end in LF or CRLF"},
        {BEGIN "\nQUJD\n-----END age ENCRYPTED FILE-----", "offset 40: expected the line -----END"},
        {BEGIN "\nQUJD\nQUJD\n" END, "offset 40: expected the line -----END"},
        {BEGIN "\nQUJD\n=abcd\n" END, "expected the line -----END"},
        {BEGIN "\n" HALF "YWdlLWVuY3J5cHRpb24ub3JnL3YxCg==\nQUJD\n" END,
         "expected the line -----END"},
        {BEGIN "\nQUJD\n" END "\nhello", "more text after the END line"},
        {BEGIN "\n" HALF HALF "\n", "cut short"},
        {BEGIN "\n" HALF HALF "QUJD\n" END, "more than 64 characters"},
        {BEGIN "\n" HALF HALF "\n\n" END, "offset 100: an empty line"},
        {BEGIN "\n\nQUJD\n" END, "an empty line"},
        {BEGIN "\nVersion: 1\n\nQUJD\n" END, "offset 42: a character that does not belong"},
        {BEGIN "\n QUJD\n" END, "does not belong"},
        {BEGIN "\nQUJD \n" END, "does not belong"},
        {BEGIN "\nQUJD\r" END, "does not belong"},
        {BEGIN "\nQUJD====\n" END, "does not belong"},
        {BEGIN "\nQUJD" END, "does not belong"},
        {BEGIN "\nQQ\n" END, "not canonical"},
        {BEGIN "\nQR==\n" END, "not canonical"},
        {BEGIN "\nQ===\n" END, "not canonical"},
        {"\xef\xbb\xbf" BEGIN "\nQUJD\n" END, "byte-order mark"},
        {"\xff\xfe-", "UTF-16"},
    };
    for (size_t i = 0; i < GC_COUNT(cases); i++) {
        CONTEXT("%s", cases[i][0]);
        CHECK(decode(cases[i][0], strlen(cases[i][0]), 0, 4096) == GC_ERR_FORMAT);
        CHECK(strncmp(gc_failure(), "memory: ", 8) == 0 && strstr(gc_failure(), cases[i][1]));
    }
}

static bool detect(const char *text, size_t length)
{
    struct memory_source memory;
    struct memory_sink rest;
    struct gc_source *source = memory_source_open(&memory, text, length, 3);
    bool armored;

    CHECK_OK(gc_armor_detect(source, &armored));
    CHECK_OK(stream_copy(memory_sink_open(&rest), source, 64));
    CHECK(memory_holds(&rest, text, length));
    gc_sink_destroy(&rest.sink);
    gc_source_destroy(source);
    return armored;
}

#define DETECT(literal) detect(literal, sizeof(literal) - 1)

static void detection_consumes_nothing(void)
{
    CHECK(DETECT(BEGIN "\n"));
    CHECK(DETECT(" \r\n\t\n" BEGIN "\n"));
    CHECK(DETECT("\xef\xbb\xbf" BEGIN "\n"));
    CHECK(DETECT("\xff\xfe-\0-\0-\0-\0-\0B\0E\0G\0I\0N\0 \0A\0G\0E\0"));
    CHECK(!DETECT(""));
    CHECK(!DETECT("age-encryption.org/v1\n" BEGIN));
    CHECK(!DETECT("-----BEGIN OPENSSH PRIVATE KEY-----\n"));
}

int main(void)
{
    uint64_t seed = 1;
    check_fill(data, sizeof data, &seed);

    RUN(matches_nettle_at_every_length);
    RUN(takes_crlf_and_whitespace_however_the_input_is_split);
    RUN(takes_the_indentation_of_the_begin_line);
    RUN(takes_one_kib_of_whitespace_on_each_side);
    RUN(every_cut_fails_but_that_of_the_last_line_end);
    RUN(refuses_every_other_form);
    RUN(detection_consumes_nothing);
    return check_end();
}
