/* The input is tried as a key file, as the blob of a public line, and as an OpenSSH container. */
#include <string.h>

#include "io/filter/base64/base64.h"
#include "io/format/age/key_text.h"
#include "tests/fuzz/fuzz.h"

/* What we print for a key reads back as the same key, unless it is too weak to seal to. */
static void require_stable(const struct gc_age_key *key)
{
    struct gc_age_key *again;
    char *line = strdup(key->recipient);

    REQUIRE(line);
    gc_status status = gc_age_parse_recipient(&again, line);
    REQUIRE(status == GC_OK || (status == GC_ERR_UNSUPPORTED && key->rsa));
    REQUIRE(status != GC_OK || (strcmp(again->recipient, key->recipient) == 0 &&
                                memcmp(again->point, key->point, sizeof key->point) == 0));
    gc_age_keys_free(again);
    free(line);
}

static void parse(enum gc_age_role role, char *bytes, size_t size)
{
    struct gc_age_text text = {.rest = bytes};

    gc_age_text_tidy(bytes, strnlen(bytes, size));
    for (char *entry; (entry = gc_age_text_next(&text));) {
        struct gc_age_key *key;
        gc_status status = role == GC_AGE_RECIPIENT ? gc_age_parse_recipient(&key, entry)
                                                    : gc_age_parse_identity(&key, entry, NULL);
        if (status == GC_OK && key->recipient)
            require_stable(key);
        gc_age_keys_free(key);
    }
}

static void parse_copy(enum gc_age_role role, const uint8_t *data, size_t size)
{
    char *copy = malloc(size + 1);

    REQUIRE(copy);
    parse(role, memcpy(copy, data, size), size);
    free(copy);
}

static void parse_encoded(enum gc_age_role role, const char *before, const uint8_t *data,
                          size_t size, const char *after)
{
    char *text = malloc(strlen(before) + GC_BASE64_TEXT_SIZE(size) + strlen(after));

    REQUIRE(text);
    char *end = stpcpy(text, before);
    end = stpcpy(end + gc_base64_encode(end, data, size, GC_BASE64_PADDED), after);
    parse(role, text, (size_t)(end - text));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    parse_copy(GC_AGE_RECIPIENT, data, size);
    parse_copy(GC_AGE_IDENTITY, data, size);
    parse_encoded(GC_AGE_RECIPIENT, size > 3 && data[3] == 7 ? "ssh-rsa " : "ssh-ed25519 ", data,
                  size, "");
    parse_encoded(GC_AGE_IDENTITY, GC_PEM_BEGIN "OPENSSH PRIVATE KEY-----\n", data, size,
                  "\n" GC_PEM_END "OPENSSH PRIVATE KEY-----");
    return 0;
}
