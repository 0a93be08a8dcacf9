#include "tests/support/age_forge.h"

#include <gcrypt.h>
#include <nettle/base64.h>
#include <nettle/chacha-poly1305.h>
#include <nettle/hmac.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t file_key[16] = "YELLOW SUBMARINE", payload_nonce[16] = "sixteen letters.";

static void hmac(uint8_t mac[32], const void *key, size_t key_size, const void *bytes, size_t size)
{
    struct hmac_sha256_ctx context;
    hmac_sha256_set_key(&context, key_size, key);
    hmac_sha256_update(&context, size, bytes);
    hmac_sha256_digest(&context, 32, mac);
}

/* One block of HKDF's output is two HMACs. */
static void hkdf(uint8_t key[32], const uint8_t *secret, size_t secret_size, const void *salt,
                 size_t salt_size, const char *info)
{
    char block[64];
    hmac(key, salt, salt_size, secret, secret_size);
    hmac(key, key, 32, block, (size_t)snprintf(block, sizeof block, "%s\1", info));
}

static void encrypt(uint8_t *out, const uint8_t *key, const uint8_t nonce[12], const uint8_t *in,
                    size_t size)
{
    struct chacha_poly1305_ctx context;
    chacha_poly1305_set_key(&context, key);
    chacha_poly1305_set_nonce(&context, nonce);
    chacha_poly1305_encrypt(&context, size, out, in);
    chacha_poly1305_digest(&context, 16, out + size);
}

const char *forge_base64(const uint8_t *bytes, size_t size)
{
    static char text[8192];
    base64_encode_raw(text, size, bytes);
    text[(size * 4 + 2) / 3] = '\0';
    return text;
}

static struct forged_stanza wrap(const uint8_t *key, const uint8_t *argument, size_t size)
{
    struct forged_stanza stanza;
    uint8_t body[32];

    encrypt(body, key, (const uint8_t[12]){0}, file_key, sizeof file_key);
    snprintf(stanza.argument, sizeof stanza.argument, "%.43s", forge_base64(argument, size));
    snprintf(stanza.body, sizeof stanza.body, "%.43s", forge_base64(body, sizeof body));
    return stanza;
}

static void multiply(uint8_t *product, const uint8_t *scalar, const uint8_t *point)
{
    if (!gcry_check_version(NULL) ||
        gcry_ecc_mul_point(GCRY_ECC_CURVE25519, product, scalar, point))
        abort();
}

static struct forged_stanza agree(bool zero)
{
    static const uint8_t base[32] = {9};
    uint8_t identity[32], ephemeral[32] = {8, 1, 2}, points[64] = {0}, secret[32] = {0}, key[32];

    memset(identity, 0x42, sizeof identity);
    multiply(points + 32, identity, base);
    if (!zero) {
        multiply(points, ephemeral, base);
        multiply(secret, ephemeral, points + 32);
    }
    hkdf(key, secret, sizeof secret, points, sizeof points, "age-encryption.org/v1/X25519");
    return wrap(key, points, 32);
}

struct forged_stanza forge_x25519(void)
{
    return agree(false);
}

struct forged_stanza forge_zero_share(void)
{
    return agree(true);
}

struct forged_stanza forge_scrypt(const char *passphrase, unsigned cost)
{
    static const uint8_t salt[44] = "age-encryption.org/v1/scrypta pinch of salt.";
    uint8_t key[32];

    if (!gcry_check_version(NULL) ||
        gcry_kdf_derive(passphrase, strlen(passphrase), GCRY_KDF_SCRYPT, 1 << cost, salt,
                        sizeof salt, 1, sizeof key, key))
        abort();
    return wrap(key, salt + 28, 16);
}

static uint8_t *grow(struct forgery *file, size_t size)
{
    uint8_t *bytes = realloc(file->bytes, file->size + size + 1);
    if (!bytes)
        abort();
    file->bytes = bytes;
    file->size += size;
    bytes[file->size] = '\0';
    return bytes + file->size - size;
}

void forge_bytes(struct forgery *file, const void *bytes, size_t size)
{
    memcpy(grow(file, size), bytes, size);
}

void forge_text(struct forgery *file, const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0)
        abort();
    forge_bytes(file, text, (size_t)size);
    free(text);
}

void forge_mac(struct forgery *file, char text[64])
{
    uint8_t key[32], mac[32];

    forge_text(file, "---");
    hkdf(key, file_key, sizeof file_key, "", 0, "header");
    hmac(mac, key, sizeof key, file->bytes, file->size);
    snprintf(text, 64, "%.43s", forge_base64(mac, sizeof mac));
}

void forge_header_end(struct forgery *file)
{
    char mac[64];
    forge_mac(file, mac);
    forge_text(file, " %s\n", mac);
    forge_bytes(file, payload_nonce, sizeof payload_nonce);
}

void forge_chunk(struct forgery *file, uint8_t index, bool final, const void *bytes, size_t size)
{
    uint8_t key[32], nonce[12] = {[10] = index, [11] = final};

    hkdf(key, file_key, sizeof file_key, payload_nonce, sizeof payload_nonce, "payload");
    encrypt(grow(file, size + 16), key, nonce, bytes, size);
}
