#include "io/format/age/header.h"

#include <openssl/evp.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/age_forge.h"

/* No passphrase, since the cost of scrypt is the input's to choose. */
static struct gc_age_key *make_identities(void)
{
    EVP_PKEY *pair =
        EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, (const uint8_t[32]){0}, 32);
    struct gc_age_key *keys;

    REQUIRE(gc_age_key_from_bech32(&keys, FORGE_IDENTITY, GC_AGE_IDENTITY) == GC_OK);
    REQUIRE(pair && gc_age_key_from_ssh(&keys->next, pair, GC_AGE_IDENTITY) == GC_OK);
    EVP_PKEY_free(pair);
    return keys;
}

/* A header has one spelling, so its stanzas print as they came. */
static void require_canonical(const struct gc_age_header *header)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    REQUIRE(stream);
    fputs(GC_AGE_VERSION "\n", stream);
    for (size_t i = 0; i < header->stanza_count; i++)
        gc_age_stanza_print(stream, &header->stanzas[i]);
    fprintf(stream, "--- %s\n", forge_base64(header->mac, sizeof header->mac));
    REQUIRE(fclose(stream) == 0);
    REQUIRE(strncmp(text, header->text, size + 1) == 0);
    free(text);
}

static void try_keys(const struct gc_age_header *header)
{
    struct gc_age_key *identities = make_identities();
    struct gc_key *key = NULL;

    gc_status status = gc_age_check(header, &gc_age_scrypt);
    REQUIRE(status == GC_OK || status == GC_ERR_FORMAT);
    status = gc_age_open(&key, header, identities);
    REQUIRE(status == GC_ERR_FORMAT || status == GC_ERR_NO_KEY || status == GC_ERR_AUTH);
    REQUIRE(!key); /* no seed has a right MAC */
    gc_age_keys_free(identities);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_source memory;
    struct gc_source *source = memory_source_open(&memory, data, size, 1 + size % 509);
    struct gc_age_header header;

    gc_status status = gc_age_header_read(&header, &source);
    REQUIRE(status == GC_OK || status == GC_ERR_FORMAT);
    if (status == GC_OK) {
        require_canonical(&header);
        try_keys(&header);
    }
    gc_age_header_release(&header);
    gc_source_destroy(source);
    return 0;
}
