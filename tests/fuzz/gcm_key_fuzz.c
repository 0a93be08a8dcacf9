#include <openssl/crypto.h>
#include <string.h>

#include "io/file/memory.h"
#include "io/format/gcm/key_file.h"
#include "pinned/secret.h"
#include "tests/fuzz/fuzz.h"

static gc_status have_no_passphrase(void *context, const char *file, const char **passphrase)
{
    (void)context, (void)file, (void)passphrase;
    return gc_fail(GC_ERR_NO_KEY, "there is no passphrase");
}

/* A key that is taken stands in the file, in hex. */
static void require_spelled(const struct gc_gcm_key *key, const uint8_t *data, size_t size)
{
    char hex[2 * GC_GCM_KEY_SIZE + 1], *text = strndup((const char *)data, size);

    REQUIRE(key->size == 16 || key->size == 32);
    REQUIRE(OPENSSL_buf2hexstr_ex(hex, sizeof hex, NULL, key->bytes, key->size, '\0'));
    REQUIRE(text && strcasestr(text, hex));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gc_age_params age = {.get_passphrase = have_no_passphrase};
    struct gc_memory_source memory;
    struct gc_source *source = gc_memory_source_open(&memory, data, size, "key");
    struct gc_gcm_key *key;

    REQUIRE(gc_age_keyring_create(&age.keyring, GC_AGE_IDENTITY, (struct gc_age_user){0}) == GC_OK);
    gc_status status = gc_gcm_key_read(&key, &source, &age);
    REQUIRE((status == GC_OK) == (key != NULL));
    if (key)
        require_spelled(key, data, size);
    gc_secret_free(key);
    gc_source_destroy(source);
    gc_age_keyring_destroy(age.keyring);
    return 0;
}
