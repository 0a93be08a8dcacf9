/* One test for each rule by which an age header is refused, each under a right MAC. */
#include <string.h>

#include "kernels/base/numbers.h"
#include "tests/support/age_forge.h"
#include "tests/support/check.h"
#include "tests/support/memory_stream.h"

#define V1 "age-encryption.org/v1\n"
#define FULL_LINE "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n"

static struct gc_age_key *identities; /* FORGE_IDENTITY, then FORGE_PASSPHRASE */
static struct forged_stanza x25519, scrypt;
static char good[160]; /* a stanza that the identity opens */

/* Frees the file. */
static gc_status open_header(struct forgery *file)
{
    struct memory_source memory;
    struct gc_source *source = memory_source_open(&memory, file->bytes, file->size, 1000);
    struct gc_age_header header;
    struct gc_key *key = NULL;

    gc_status status = gc_age_header_read(&header, &source);
    if (status == GC_OK)
        status = gc_age_open(&key, &header, identities);
    CHECK((status == GC_OK) == (key != NULL));
    gc_key_destroy(key);
    gc_age_header_release(&header);
    gc_source_destroy(source);
    free(file->bytes);
    *file = (struct forgery){0};
    return status;
}

static void expect(struct forgery *file, gc_status status, const char *reason)
{
    CONTEXT("wanted \"%s\" for: %.160s", reason, (const char *)file->bytes);
    CHECK(open_header(file) == status);
    CHECK(status == GC_OK || strstr(gc_failure(), reason));
}

/* The last arguments print the header up to its MAC. */
#define EXPECT(status, reason, ...)     \
    do {                                \
        struct forgery made = {0};      \
        forge_text(&made, __VA_ARGS__); \
        forge_header_end(&made);        \
        expect(&made, status, reason);  \
    } while (0)
#define OPENS(...) EXPECT(GC_OK, "", __VA_ARGS__)
#define REFUSED(reason, ...) EXPECT(GC_ERR_FORMAT, reason, __VA_ARGS__)

static const char *zeros(size_t size)
{
    return forge_base64((const uint8_t[64]){0}, size);
}

static void forged_headers_open(void)
{
    OPENS(V1 "%s", good);
    OPENS(V1 "-> scrypt %s 4\n%s\n", scrypt.argument, scrypt.body);
}

static void only_version_1_is_read(void)
{
    REFUSED("not v1", "age-encryption.org/v2\n%s", good);
    REFUSED("not v1", "age-encryption.org/v1 \n%s", good);
    REFUSED("not an age file", "\n" V1 "%s", good);
}

static void lines_end_in_a_bare_lf(void)
{
    REFUSED("line ends were converted", "age-encryption.org/v1\r\n%s", good);
    REFUSED("line 2: a stanza has an empty or unprintable", V1 "-> other\r\n\n%s", good);
    REFUSED("line 3: a stanza's body is not canonical", V1 "-> other\nAAAA\r\n%s", good);
}

static void words_are_printable_and_one_space_apart(void)
{
    static const char *const lines[] = {"", " a", "a ", "a  b", "a\tb", "a \x7f", "a \xc3\xa9"};

    OPENS(V1 "-> ! ~ --- -> a b c\n\n%s", good);
    for (size_t i = 0; i < GC_COUNT(lines); i++)
        REFUSED("empty or unprintable", V1 "-> %s\n\n%s", lines[i], good);
    REFUSED("zero byte", V1 "-> a%cb\n\n%s", 0, good);
    REFUSED("neither a stanza nor the MAC", V1 "->a\n\n%s", good);
    REFUSED("neither a stanza nor the MAC", V1 "%s\n", good);
}

static void a_body_is_canonical_base64_without_padding(void)
{
    static const char *const bodies[] = {"AA==", "AAA=", "AB", "AAB", "A", "AA AA", "A-_A"};

    OPENS(V1 "-> other\nAA\n%s", good);
    for (size_t i = 0; i < GC_COUNT(bodies); i++)
        REFUSED("not canonical base64", V1 "-> other\n%s\n%s", bodies[i], good);
}

static void a_body_has_full_lines_and_then_a_short_one(void)
{
    OPENS(V1 "-> other\n" FULL_LINE FULL_LINE "\n%s", good);
    REFUSED("does not end with a short line", V1 "-> other\n" FULL_LINE "%s", good);
    REFUSED("does not end with a short line", V1 "%s-> other\n" FULL_LINE, good);
    REFUSED("does not end with a short line", V1 "-> other\n%s", good);
    REFUSED("in 64 columns", V1 "-> other\nAAAA" FULL_LINE "\n%s", good);
    REFUSED("neither a stanza nor the MAC", V1 "-> other\nAAAA\nAAAA\n%s", good);
}

static void there_is_at_least_one_stanza(void)
{
    REFUSED("no stanza", V1);
}

static void expect_mac(const char *before, int length, const char *after, gc_status status,
                       const char *reason)
{
    struct forgery file = {0};
    char mac[64];

    forge_text(&file, V1 "%s", good);
    forge_mac(&file, mac);
    forge_text(&file, "%s%.*s%s\nsixteen letters.", before, length, mac, after);
    expect(&file, status, reason);
}

static void the_mac_line_has_one_spelling(void)
{
    expect_mac(" ", 43, "", GC_OK, "");
    expect_mac("", 43, "", GC_ERR_FORMAT, "neither a stanza nor the MAC");
    expect_mac("  ", 43, "", GC_ERR_FORMAT, "the MAC is not");
    expect_mac(" ", 43, "=", GC_ERR_FORMAT, "the MAC is not");
    expect_mac(" ", 43, " ", GC_ERR_FORMAT, "the MAC is not");
    expect_mac(" ", 43, "\r", GC_ERR_FORMAT, "the MAC is not");
    expect_mac(" ", 42, "B", GC_ERR_FORMAT, "the MAC is not");
    expect_mac(" ", 40, "", GC_ERR_FORMAT, "the MAC is not");
    expect_mac(" ", 0, "", GC_ERR_FORMAT, "the MAC is not");
}

static void the_mac_covers_even_a_stanza_that_is_skipped(void)
{
    struct forgery file = {0};

    expect_mac(" ", 40, "AAA", GC_ERR_AUTH, "the header failed authentication");
    forge_text(&file, V1 "%s-> other\n\n", good);
    forge_header_end(&file);
    *strstr((char *)file.bytes, "other") = 'O';
    expect(&file, GC_ERR_AUTH, "the header failed authentication");
}

static void the_nonce_must_be_whole(void)
{
    struct forgery file = {0};

    forge_text(&file, V1 "%s", good);
    forge_header_end(&file);
    file.size--;
    expect(&file, GC_ERR_FORMAT, "cut short after its header");
}

static void a_stanza_for_another_key_is_passed_over(void)
{
    OPENS(V1 "-> X25519 %s\n%s\n%s", x25519.argument, zeros(32), good);
    EXPECT(GC_ERR_NO_KEY, "sealed to X25519", V1 "-> X25519 %s\n%s\n", x25519.argument, zeros(32));
    EXPECT(GC_ERR_NO_KEY, "wrong passphrase", V1 "-> scrypt %s 3\n%s\n", scrypt.argument,
           scrypt.body);
}

static void unknown_types_are_named_if_nothing_fits(void)
{
    EXPECT(GC_ERR_NO_KEY, "a plugin's p256tag (2), mlkem768x25519; a plugin's stanza needs",
           V1 "-> p256tag a\n\n-> mlkem768x25519 b\n\n-> p256tag c\n\n");
    EXPECT(GC_ERR_NO_KEY, "a plugin's x25519", V1 "-> x25519 %s\n%s\n", x25519.argument,
           x25519.body);

    struct forgery file = {0};
    forge_text(&file, V1);
    for (int i = 0; i < GC_AGE_MAX_STANZAS; i++)
        forge_text(&file, "-> %d%0500d\n\n", i % 10, 0);
    forge_header_end(&file);
    expect(&file, GC_ERR_NO_KEY, "000 (102) and more");
}

/* A good stanza follows each bad one, and must not save the file. */
static void x25519_has_one_argument(void)
{
    REFUSED("arguments is 0, not 1", V1 "-> X25519\n%s\n%s", x25519.body, good);
    REFUSED("arguments is 2, not 1", V1 "-> X25519 %s a\n%s\n%s", x25519.argument, x25519.body,
            good);
}

static void x25519_has_a_share_of_32_bytes(void)
{
    REFUSED("its share", V1 "-> X25519 %s\n%s\n%s", zeros(31), x25519.body, good);
    REFUSED("its share", V1 "-> X25519 %s\n%s\n%s", zeros(33), x25519.body, good);
    REFUSED("its share", V1 "-> X25519 %s=\n%s\n%s", x25519.argument, x25519.body, good);
    REFUSED("its share", V1 "-> X25519 %.42sB\n%s\n%s", x25519.argument, x25519.body, good);
}

static void x25519_has_a_body_of_32_bytes(void)
{
    REFUSED("31 bytes, not 32", V1 "-> X25519 %s\n%s\n%s", x25519.argument, zeros(31), good);
    REFUSED("33 bytes, not 32", V1 "-> X25519 %s\n%s\n%s", x25519.argument, zeros(33), good);
}

static void a_shared_secret_of_zero_is_fatal(void)
{
    struct forged_stanza zero = forge_zero_share();

    REFUSED("low order", V1 "-> X25519 %s\n%s\n", zero.argument, zero.body);
    REFUSED("low order", V1 "-> X25519 %s\n%s\n%s", forge_base64((const uint8_t[32]){1}, 32),
            zero.body, good);
}

static void scrypt_has_two_arguments(void)
{
    REFUSED("arguments is 1, not 2", V1 "-> scrypt %s\n%s\n", scrypt.argument, scrypt.body);
    REFUSED("arguments is 3, not 2", V1 "-> scrypt %s 4 4\n%s\n", scrypt.argument, scrypt.body);
}

static void scrypt_has_a_salt_of_16_bytes_and_a_body_of_32(void)
{
    REFUSED("its salt", V1 "-> scrypt %s 4\n%s\n", zeros(15), scrypt.body);
    REFUSED("its salt", V1 "-> scrypt %s 4\n%s\n", zeros(17), scrypt.body);
    REFUSED("33 bytes, not 32", V1 "-> scrypt %s 4\n%s\n", scrypt.argument, zeros(33));
}

static void the_cost_is_a_plain_number(void)
{
    static const char *const costs[] = {"0", "04", "+4", "-4", "0x4", "4.0", "4a"};

    for (size_t i = 0; i < GC_COUNT(costs); i++)
        REFUSED("not a plain", V1 "-> scrypt %s %s\n%s\n", scrypt.argument, costs[i], scrypt.body);
}

static void the_cost_has_a_limit(void)
{
    static const char *const costs[] = {"23", "64", "4294967300", "18446744073709551620"};

    for (size_t i = 0; i < GC_COUNT(costs); i++)
        REFUSED("limit of 22", V1 "-> scrypt %s %s\n%s\n", scrypt.argument, costs[i], scrypt.body);
}

static void scrypt_stands_alone(void)
{
    char own[160];

    snprintf(own, sizeof own, "-> scrypt %s 4\n%s\n", scrypt.argument, scrypt.body);
    REFUSED("the only one", V1 "%s%s", own, good);
    REFUSED("the only one", V1 "%s%s", good, own);
    REFUSED("the only one", V1 "%s%s", own, own);
    REFUSED("the only one", V1 "-> other\n\n%s", own);
}

static void the_number_of_stanzas_has_a_limit(void)
{
    for (int count = GC_AGE_MAX_STANZAS; count <= GC_AGE_MAX_STANZAS + 1; count++) {
        struct forgery file = {0};
        forge_text(&file, V1);
        for (int i = 1; i < count; i++)
            forge_text(&file, "-> other\n\n");
        forge_text(&file, "%s", good);
        forge_header_end(&file);
        expect(&file, count == GC_AGE_MAX_STANZAS ? GC_OK : GC_ERR_FORMAT, "limit of 1024");
    }
}

static void the_size_of_the_header_has_a_limit(void)
{
    int room = GC_AGE_MAX_HEADER_SIZE - (int)strlen(V1 "-> \n\n--- \n") - 43 - (int)strlen(good);

    OPENS(V1 "-> %0*d\n\n%s", room, 0, good);
    REFUSED("limit of 4 MiB", V1 "-> %0*d\n\n%s", room + 1, 0, good);
}

int main(void)
{
    CHECK_OK(gc_age_key_from_bech32(&identities, FORGE_IDENTITY, GC_AGE_IDENTITY));
    CHECK_OK(
        gc_age_key_from_passphrase(&identities->next, FORGE_PASSPHRASE, strlen(FORGE_PASSPHRASE)));
    x25519 = forge_x25519();
    scrypt = forge_scrypt(FORGE_PASSPHRASE, 4);
    snprintf(good, sizeof good, "-> X25519 %s\n%s\n", x25519.argument, x25519.body);

    RUN(forged_headers_open);
    RUN(only_version_1_is_read);
    RUN(lines_end_in_a_bare_lf);
    RUN(words_are_printable_and_one_space_apart);
    RUN(a_body_is_canonical_base64_without_padding);
    RUN(a_body_has_full_lines_and_then_a_short_one);
    RUN(there_is_at_least_one_stanza);
    RUN(the_mac_line_has_one_spelling);
    RUN(the_mac_covers_even_a_stanza_that_is_skipped);
    RUN(the_nonce_must_be_whole);
    RUN(a_stanza_for_another_key_is_passed_over);
    RUN(unknown_types_are_named_if_nothing_fits);
    RUN(x25519_has_one_argument);
    RUN(x25519_has_a_share_of_32_bytes);
    RUN(x25519_has_a_body_of_32_bytes);
    RUN(a_shared_secret_of_zero_is_fatal);
    RUN(scrypt_has_two_arguments);
    RUN(scrypt_has_a_salt_of_16_bytes_and_a_body_of_32);
    RUN(the_cost_is_a_plain_number);
    RUN(the_cost_has_a_limit);
    RUN(scrypt_stands_alone);
    RUN(the_number_of_stanzas_has_a_limit);
    RUN(the_size_of_the_header_has_a_limit);
    gc_age_keys_free(identities);
    return check_end();
}
