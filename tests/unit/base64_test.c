#include "io/filter/base64/base64.h"

#include <string.h>

#include "kernels/base/numbers.h"
#include "tests/support/base64_text.h"
#include "tests/support/check.h"
#include "tests/support/memory_stream.h"

enum { BIG = 1500000, ONE_LINE = 2 * BIG };

static uint8_t data[BIG];

static gc_status decode(struct memory_sink *result, const char *text, size_t step)
{
    return memory_decode(result, gc_base64_push_decoder, text, strlen(text), step);
}

static void check_decodes(const char *text, const void *bytes, size_t size, size_t step)
{
    struct memory_sink result;
    CHECK_OK(decode(&result, text, step));
    CHECK(memory_holds(&result, bytes, size));
    gc_sink_destroy(&result.sink);
}

static void check_refused(const char *text, const char *message)
{
    struct memory_sink result;
    CHECK(decode(&result, text, 4096) == GC_ERR_FORMAT);
    CHECK(strncmp(gc_failure(), "memory: ", 8) == 0 && strstr(gc_failure(), message));
    gc_sink_destroy(&result.sink);
}

static void check_encodes(size_t size, size_t step, struct gc_workers *workers)
{
    for (int lines = 0; lines < 2; lines++) {
        struct memory_sink result;
        struct gc_sink *sink = memory_sink_open(&result);
        char *text = base64_text("", data, size, 64, lines ? "\n" : "", "");

        CONTEXT("%zu bytes, %zu at a time, lines %d", size, step, lines);
        CHECK_OK(
            gc_base64_push_encoder(&sink, lines ? GC_BASE64_LINES : GC_BASE64_ONE_LINE, workers));
        CHECK_OK(memory_encode(sink, data, size, step));
        CHECK(memory_holds(&result, text, strlen(text)));
        gc_sink_destroy(sink);
        free(text);
    }
}

static void encodes_as_nettle_does_however_the_input_is_split(void)
{
    for (size_t size = 0; size <= 100; size++)
        for (size_t step = 1; step <= size + 1; step += 1 + size % 7)
            check_encodes(size, step, NULL);
    check_encodes(BIG, BIG, NULL);
}

static void workers_change_no_byte_and_outlast_a_failed_write(void)
{
    struct gc_workers *workers;
    CHECK_OK(gc_workers_create(&workers, 3));
    check_encodes(BIG, BIG, workers);
    check_encodes(BIG - 1, 400001, workers);

    for (size_t limit = 0; limit < BIG; limit += BIG / 6) {
        struct memory_sink result;
        struct gc_sink *sink = memory_sink_open(&result);
        result.limit = limit;
        CHECK_OK(gc_base64_push_encoder(&sink, GC_BASE64_LINES, workers));
        CHECK(memory_encode(sink, data, BIG, BIG) == GC_ERR_SYSTEM);
        gc_sink_destroy(sink);
    }
    gc_workers_destroy(workers);
}

static void decodes_every_length_with_and_without_padding(void)
{
    for (size_t size = 0; size <= 200; size++) {
        CONTEXT("%zu bytes", size);
        char *text = base64_text("", data + size, size, 64, "\n", "");
        check_decodes(text, data + size, size, 1 + size % 5);
        text[strcspn(text, "=")] = '\0';
        check_decodes(text, data + size, size, 4096);
        free(text);
    }
}

/* Random bytes seldom encode to words, so these texts are drawn from what most looks like words. */
static void whatever_the_encoder_writes_is_never_taken_for_words(void)
{
    static const char *const alphabets[] = {"abc", "ABC", "012", "Aabcdefgh", "ab/", "Aa0+/"};
    uint64_t seed = 3;

    for (size_t round = 0; round < 4000; round++) {
        char digits[200];
        uint8_t bytes[150];
        size_t size, length = 4 + 4 * (check_random(&seed) % (round % 2 ? 5 : 50));
        const char *alphabet = NULL;

        for (size_t i = 0; i < length; i++) {
            if (i % 64 == 0)
                alphabet = alphabets[check_random(&seed) % GC_COUNT(alphabets)];
            digits[i] = alphabet[check_random(&seed) % strlen(alphabet)];
        }
        CHECK(gc_base64_decode(bytes, sizeof bytes, &size, digits, length, GC_BASE64_PADDED));
        size -= check_random(&seed) % 3;
        for (int lines = 0; lines < 2; lines++) {
            char *text = base64_text("", bytes, size, 64, lines ? "\n" : "", "");
            CONTEXT("%s", text);
            check_decodes(text, bytes, size, 4096);
            free(text);
        }
    }
}

static void decodes_any_width_and_line_end(void)
{
    static const size_t widths[] = {1, 2, 4, 7, 19, 60, 64, 76, 1023, 1024, 200000, ONE_LINE};
    static const char *const ends[] = {"", "\n", "\r\n", "\r", "\r\r\n", "\n\n", " \t\n  ", " "};

    for (size_t w = 0; w < GC_COUNT(widths); w++) {
        for (size_t e = 0; e < GC_COUNT(ends); e++) {
            size_t size = widths[w] > 1024 ? BIG - e : 110000 + e;
            char *text = base64_text("", data, size, widths[w], ends[e], "");
            CONTEXT("width %zu, line end %zu", widths[w], e);
            check_decodes(text, data, size, e % 2 ? 1000 : BIG);
            free(text);
        }
    }
}

static void decodes_the_same_however_the_input_is_split(void)
{
    char *text = base64_text("\xef\xbb\xbfThe file:\r\n", data, 300, 76, "\r\n", "-- \r\nBob\r\n");
    for (size_t step = 1; step <= strlen(text); step++) {
        CONTEXT("%zu at a time", step);
        check_decodes(text, data, 300, step);
    }
    free(text);
}

static void decodes_ragged_lines(void)
{
    uint64_t seed = 2;
    for (size_t round = 0; round < 200; round++) {
        char *line = base64_text("", data + round, 600 + round, ONE_LINE, "", ""), text[4096];
        char *end = text;
        for (const char *at = line; *at; *end++ = '\n')
            for (uint64_t n = 1 + check_random(&seed) % 80; n > 0 && *at; n--)
                *end++ = *at++;
        *end = '\0';
        CONTEXT("round %zu", round);
        check_decodes(text, data + round, 600 + round, 4096);
        free(line);
    }
}

static void skips_text_before_the_data_and_stops_at_a_dash_line(void)
{
    static const char *const around[][2] = {
        {"\xef\xbb\xbf", ""},
        {"\n \r\n", "\n\n"},
        {"-----BEGIN X-----\n", "-----END X-----\nQUJD\n\x01"},
        {"Here is the file\n", "-- \nBob\n"},
        {"Hello,\n", "-\n"},
        {"Hello\n\nHere it is:\n\n", "-Bob\n"},
        {"Data\n----\n", ""},
        {"Hi\n\nDear John\n\nThe file:\n- is below\n\n", "-- \nBob\n"},
        {"Secret backup\n", ""},
        {"Backup\n======\n", "-Jonathan\n"},
        {"Gr\xfc\xdf dich, caf\xc3\xa9!\n", ""},
        {"# /home/someone/backups/database/nightly\n", ""},
        {"# https://example.org/Backups/DB/Nightly/ProdCopy\n", ""},
        {"salt=0102030405060708\nkey=92F2B861271D26F4C325658C3CA150CB\n", ""},
        {"key=92F2B861271D26F4C325658C3CA150CB\niv =5030E56DD136311C4E273809D48EE152\n", ""},
        {"md5 = 0cc175b9c0f1b6a831c399e269772661\n", ""},
        {"Message-ID: <CAFx8kQzW3RtYpLmN0bVcXsD9@example.org>\r\nSubject: key\r\n\r\n", ""},
        {"--Part\nContent-Transfer-Encoding: base64\n\n", "\n--Part--\n"},
        {"key U2FsdGVkX18BAgMEBQYHCAkKCwwNDg8Q!\n-----BEGIN X-----\n", "-----END X-----"},
    };

    for (size_t i = 0; i < GC_COUNT(around); i++) {
        for (size_t size = 1; size < 200; size += 13) {
            char *text = base64_text(around[i][0], data, size, 64, "\n", around[i][1]);
            CONTEXT("%s", text);
            check_decodes(text, data, size, 4096);
            free(text);
        }
    }
}

static void takes_short_texts_that_openssl_takes(void)
{
    static const char *const cases[][2] = {
        {"", ""},
        {" \r\n", ""},
        {"\xef\xbb\xbf", ""},
        {"QR==\n", "A"},
        {"QQ=\n=\n", "A"},
        {"QUJD REVG", "ABCDEF"},
        {"test\n", "\xb5\xeb-"},
        {"QQ\n==", "A"},
        {"Key:\nQg==", "B"},
        {"Key:\ntest\n", "\xb5\xeb-"},
        {"QUJD\n\nQg==", "ABCB"},
    };
    for (size_t i = 0; i < GC_COUNT(cases); i++) {
        CONTEXT("%s", cases[i][0]);
        check_decodes(cases[i][0], cases[i][1], strlen(cases[i][1]), 4096);
    }
}

#define LINE "U2FsdGVkX18BAgMEBQYHCAkKCwwNDg8Q"

static void names_what_is_wrong_and_where(void)
{
    static const char *const cases[][2] = {
        {LINE "\nQU*D\n", "offset 35: unexpected '*'"},
        {LINE "\n\xc2\xa0" LINE, "offset 33: unexpected byte 0xc2"},
        {LINE "-_", "offset 32: unexpected '-'"},
        {"QQ==\nQQ==\n", "offset 5: more text after the final '='"},
        {"QUJD\n=", "offset 5: a misplaced '='"},
        {LINE "QQ===", "offset 36: a misplaced '='"},
        {"QUJDR\n", "offset 5: the data is cut short"},
        {"QUJDRE\n", "offset 6: the data is cut short"},
        {"QQ=\n", "offset 2: the data is cut short"},
        {"this is not base64\n", "offset 0: no line is base64"},
        {"Regards,\nJohn\n", "offset 7: no line is base64"},
        {"key=" LINE "\n" LINE, "offset 3: unexpected '=', in a line too much like data"},
        {"QU*D\n", "offset 2: no line is base64"},
        {"> QUJD\n> REVG\n", "offset 0: no line is base64"},
        {"-----BEGIN X-----\nQU*D\n-----END X-----\nQUJD\n", "no line is base64"},
        {"Dear\n" LINE, "offset 0: this line could be text or data"},
        {LINE "\n-QU_DR-VG\n", "offset 33: unexpected '-'"},
        {"DB BACKUP v2\n\n" LINE, "offset 0: this line could be text or data"},
        {"README\n" LINE, "offset 0: this line could be text or data"},
        {LINE "\nKind regards from Anna\n", "offset 33: this line could be text or data"},
        {LINE "\n\nJohn\n", "offset 34: this line could be text or data"},
        {LINE "\nQUJD\nJohn\n", "offset 38: this line could be text or data"},
        {"key: " LINE "\n" LINE, "offset 3: unexpected ':', in a line too much like data"},
        {"*" LINE "\n\nRegards,\nQUJD\n", "offset 0: unexpected '*', in a line too much like data"},
        {"Salted__\x01\x02", "offset 8: unexpected byte 0x01; it is a binary file from enc"},
        {"\xff\xfeQ", "UTF-16"},
        {"\xfe\xff", "UTF-16"},
    };
    for (size_t i = 0; i < GC_COUNT(cases); i++) {
        CONTEXT("%s", cases[i][0]);
        check_refused(cases[i][0], cases[i][1]);
    }

    struct memory_sink result;
    CHECK(memory_decode(&result, gc_base64_push_decoder, "Q\0U\0J\0D\0", 8, 8) == GC_ERR_FORMAT);
    CHECK(strstr(gc_failure(), "UTF-16"));
    gc_sink_destroy(&result.sink);
}

static void text_above_has_a_limit(void)
{
    static char text_above[(64 << 10) + 2];
    memset(text_above, '#', sizeof text_above - 1);

    text_above[sizeof text_above - 2] = '\n';
    char *text = base64_text(text_above, data, 100000, 64, "\n", "");
    check_refused(text, "no line in the first 64 KiB is base64");
    check_decodes(text + 1, data, 100000, 4096);
    free(text);
}

/* The first line is the dangerous one: it could be skipped as a title. */
static void no_stray_character_goes_unnoticed(void)
{
    static const size_t widths[] = {7, 64, 76, ONE_LINE};
    size_t step = getenv("FULL") ? 1 : 5;

    for (size_t w = 0; w < GC_COUNT(widths); w++) {
        char *text = base64_text("", data + w, 121, widths[w], "\n", "");
        for (size_t i = 0; i < strlen(text); i += step) {
            char *at = text + i, good = *at;
            for (const char *stray = "*-_:=\x01\xe9"; *stray && good != '='; stray++) {
                struct memory_sink result;
                *at = *stray;
                CONTEXT("%s", text);
                CHECK(decode(&result, text, 4096) == GC_ERR_FORMAT);
                gc_sink_destroy(&result.sink);
            }
            *at = good;
        }
        free(text);
    }
}

/* In unpadded data's last line, a lost character looks like lost padding. */
static void a_character_lost_before_the_last_line_is_noticed(void)
{
    for (size_t size = 150; size < 162; size++) {
        for (size_t at = size % 5; at < 3 * 65; at += 5) {
            char *text = base64_text("", data, size, 64, "\n", "");
            bool digit = text[at] != '\n';
            memmove(text + at, text + at + 1, strlen(text + at));
            CONTEXT("%s", text);
            if (digit)
                check_refused(text, "lost or gained characters");
            free(text);
        }
    }
}

static void gives_the_good_bytes_before_the_damage(void)
{
    struct memory_sink result;
    char *text = base64_text("", data, 480000, 64, "\n", "QU*");

    CHECK(decode(&result, text, BIG) == GC_ERR_FORMAT);
    CHECK(strstr(gc_failure(), "offset 650002: unexpected '*'"));
    CHECK(memory_holds(&result, data, 480000));
    gc_sink_destroy(&result.sink);
    free(text);
}

static void a_read_error_is_not_the_end(void)
{
    struct memory_source memory;
    struct gc_source *source = memory_source_open(&memory, "QUJD\n", 5, 5);
    uint8_t bytes[8];
    size_t got;

    memory.end = GC_ERR_SYSTEM;
    CHECK_OK(gc_base64_push_decoder(&source));
    for (int again = 0; again < 2; again++)
        CHECK(gc_source_read(source, bytes, sizeof bytes, &got) == GC_ERR_SYSTEM);
    gc_source_destroy(source);
}

static void short_strings_match_nettle(void)
{
    for (size_t size = 0; size <= 70; size++) {
        char *wanted = base64_text("", data + size, size, ONE_LINE, "", "");
        for (int padding = GC_BASE64_PADDED; padding >= GC_BASE64_UNPADDED; padding--) {
            char text[GC_BASE64_TEXT_SIZE(70)];
            uint8_t bytes[70];
            size_t got, length = gc_base64_encode(text, data + size, size, padding);

            CONTEXT("%s", wanted);
            CHECK(length == strlen(wanted) && strcmp(text, wanted) == 0);
            CHECK(gc_base64_decode(bytes, size, &got, text, length, padding));
            CHECK(got == size && memcmp(bytes, data + size, size) == 0);
            CHECK(size == 0 || !gc_base64_decode(bytes, size - 1, &got, text, length, padding));
            wanted[strcspn(wanted, "=")] = '\0';
        }
        free(wanted);
    }
}

static void short_strings_must_be_canonical(void)
{
    static const char *const texts[] = {
        "Q",    "QR",   "QUK",   "QR==",     "QUK=",   "QQ=",      "QQ===",    "====", "=",
        "Q=JD", "QU D", " QUJD", "    QUJD", "QUJD\n", "QUJD----", "QQ==QQ==", "QU-_", "QUJD===="};
    uint8_t bytes[16];
    size_t size;

    for (size_t i = 0; i < GC_COUNT(texts); i++) {
        CONTEXT("%s", texts[i]);
        for (int padding = GC_BASE64_UNPADDED; padding <= GC_BASE64_PADDED; padding++)
            CHECK(
                !gc_base64_decode(bytes, sizeof bytes, &size, texts[i], strlen(texts[i]), padding));
    }
    CHECK(!gc_base64_decode(bytes, sizeof bytes, &size, "QQ", 2, GC_BASE64_PADDED));
    CHECK(!gc_base64_decode(bytes, sizeof bytes, &size, "QQ==", 4, GC_BASE64_UNPADDED));
}

int main(void)
{
    uint64_t seed = 1;
    check_fill(data, sizeof data, &seed);

    RUN(encodes_as_nettle_does_however_the_input_is_split);
    RUN(workers_change_no_byte_and_outlast_a_failed_write);
    RUN(decodes_every_length_with_and_without_padding);
    RUN(whatever_the_encoder_writes_is_never_taken_for_words);
    RUN(decodes_any_width_and_line_end);
    RUN(decodes_the_same_however_the_input_is_split);
    RUN(decodes_ragged_lines);
    RUN(skips_text_before_the_data_and_stops_at_a_dash_line);
    RUN(takes_short_texts_that_openssl_takes);
    RUN(names_what_is_wrong_and_where);
    RUN(text_above_has_a_limit);
    RUN(no_stray_character_goes_unnoticed);
    RUN(a_character_lost_before_the_last_line_is_noticed);
    RUN(gives_the_good_bytes_before_the_damage);
    RUN(a_read_error_is_not_the_end);
    RUN(short_strings_match_nettle);
    RUN(short_strings_must_be_canonical);
    return check_end();
}
