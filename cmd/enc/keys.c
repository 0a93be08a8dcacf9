#include "cmd/enc/keys.h"

#include <openssl/evp.h>
#include <string.h>

#include "cmd/args/nearest.h"
#include "cmd/ui/message.h"
#include "io/convert/filters.h"
#include "pinned/secret.h"

/* As OpenSSL does: short text is filled with zero digits, and the excess is never looked at. */
static gc_status parse_hex(uint8_t *bytes, size_t size, const char *text, const char *what)
{
    size_t digits = strlen(text);

    for (size_t i = 0; i < gc_min(digits, 2 * size); i++) {
        int value = OPENSSL_hexchar2int((unsigned char)text[i]);
        if (value < 0)
            return gc_fail(GC_ERR_ARGUMENT, "invalid hex %s value: non-hex digit at position %zu",
                           what, i + 1);
        bytes[i / 2] |= value << (i % 2 ? 0 : 4);
    }
    if (digits != 2 * size)
        gc_warn("%s: hex string is too %s (%zu digits, not %zu)", what,
                digits < 2 * size ? "short, padding with zero bytes to length"
                                  : "long, ignoring excess",
                digits, 2 * size);
    return GC_OK;
}

static gc_status configure_key(struct gc_enc *enc)
{
    const struct gc_enc_settings *settings = enc->settings;

    if (!settings->key)
        return GC_OK;
    if (*settings->key == '\0' && settings->direction == GC_ENCRYPT)
        return gc_fail(GC_ERR_ARGUMENT, "-K is empty, which would make a key of zeros");
    return parse_hex(enc->given->key, enc->params.cipher->key_size, settings->key, "key");
}

static gc_status configure_iv(struct gc_enc *enc)
{
    const struct gc_cipher *cipher = enc->params.cipher;
    const char *iv = enc->settings->iv;

    if (iv && cipher->iv_size > 0)
        return parse_hex(enc->given->iv, cipher->iv_size, iv, "iv");
    if (iv)
        gc_warn("iv not used by this cipher");
    else if (cipher->iv_size > 0 && !enc->derives && cipher->mode != GC_MODE_WRAP)
        return gc_fail(GC_ERR_ARGUMENT, "iv undefined: with -K, %s needs -iv too", cipher->name);
    return GC_OK;
}

static gc_status configure_salt(struct gc_enc *enc)
{
    const struct gc_enc_settings *settings = enc->settings;

    if (!enc->derives || settings->nosalt)
        return GC_OK;
    enc->params.salt.size = enc->params.kdf.rounds > 0 && settings->salt_size.given
                                ? gc_min(settings->salt_size.value, GC_MAX_SALT_SIZE)
                                : GC_DEFAULT_SALT_SIZE;
    return settings->salt
               ? parse_hex(enc->params.salt.bytes, enc->params.salt.size, settings->salt, "salt")
               : GC_OK;
}

static gc_status fail_unknown_digest(const char *name)
{
    static const char *const common[] = {"sha256",   "md5",    "sha1",       "sha224",
                                         "sha384",   "sha512", "ripemd160",  "sha3-256",
                                         "sha3-512", "sm3",    "blake2b512", "blake2s256"};
    struct gc_nearest nearest;

    if (EVP_default_properties_is_fips_enabled(NULL) && EVP_get_digestbyname(name))
        return gc_fail(
            GC_ERR_UNSUPPORTED,
            "OpenSSL's configuration sets fips=yes, under which libcrypto does not provide %s",
            name);
    gc_nearest_begin(&nearest, name, strlen(name));
    for (size_t i = 0; i < GC_COUNT(common); i++)
        gc_nearest_consider(&nearest, common[i]);
    bool shown = gc_nearest_may_show(&nearest), near = gc_nearest_is_near(&nearest);
    return gc_fail(GC_ERR_ARGUMENT, "unknown digest in -md%s%s; %s %s", shown ? " " : "",
                   shown ? nearest.word : "",
                   near ? "the nearest is" : "`openssl list -digest-algorithms` lists",
                   near ? nearest.name : "them");
}

static gc_status configure_kdf(struct gc_enc *enc)
{
    const struct gc_enc_settings *settings = enc->settings;
    const char *name = settings->digest ? settings->digest : "sha256";

    if (!enc->derives && !settings->digest)
        return GC_OK;
    if (gc_kdf_find_digest(&enc->digest, name) != GC_OK)
        return fail_unknown_digest(name);
    enc->params.kdf.digest = enc->digest;
    if (settings->rounds.given || settings->pbkdf2)
        enc->params.kdf.rounds =
            settings->rounds.given ? settings->rounds.value : GC_KDF_DEFAULT_ROUNDS;

    /* In OpenSSL's words, but only on request: backup scripts take any stderr for a failure. */
    if (enc->derives && enc->params.kdf.rounds == 0 && settings->run.verbose) {
        gc_note("*** WARNING : deprecated key derivation used.");
        gc_note("Using -iter or -pbkdf2 would be better.");
    }
    return GC_OK;
}

gc_status gc_enc_configure(struct gc_enc *enc)
{
    const struct gc_enc_settings *settings = enc->settings;
    bool encrypts = settings->cipher->mode != GC_MODE_NONE;

    /* -null has no key, but with a password it has a header like any cipher. */
    enc->derives = gc_password_is_given(&settings->run.password) ? !settings->unnamed
                                                                 : encrypts && !settings->key;
    enc->given = gc_secret_alloc(sizeof *enc->given);
    if (!enc->given)
        return gc_fail_memory();
    enc->params = (struct gc_openssl_params){
        .cipher = settings->cipher,
        .key = settings->key ? enc->given->key : NULL,
        .iv = settings->iv ? enc->given->iv : NULL,
        .salt_given = settings->salt != NULL,
        .header_with_given_salt = settings->header,
    };

    gc_status status = configure_kdf(enc);
    if (status == GC_OK)
        status = configure_salt(enc);
    if (status == GC_OK && encrypts)
        status = configure_iv(enc);
    return status == GC_OK && encrypts ? configure_key(enc) : status;
}

void gc_enc_release(struct gc_enc *enc)
{
    gc_secret_free(enc->given);
    EVP_MD_free(enc->digest);
}

unsigned gc_enc_filters(const struct gc_enc_settings *settings)
{
    return (settings->zlib ? GC_FILTER_ZLIB : 0) | (settings->base64 ? GC_FILTER_BASE64 : 0) |
           (settings->one_line ? GC_FILTER_ONE_LINE : 0);
}

static void print_hex(FILE *stream, const char *label, const uint8_t *bytes, size_t size)
{
    char text[2 * GC_MAX_KEY_SIZE + 1];

    if (size > 0 && OPENSSL_buf2hexstr_ex(text, sizeof text, NULL, bytes, size, '\0'))
        fprintf(stream, "%s=%s\n", label, text);
    gc_wipe(text, sizeof text);
}

void gc_enc_print(FILE *stream, const struct gc_enc *enc, const struct gc_openssl_secrets *secrets,
                  const struct gc_salt *salt)
{
    flockfile(stream);
    print_hex(stream, "salt", salt->bytes, salt->size);
    print_hex(stream, "key", secrets->key, enc->params.cipher->key_size);
    if (enc->derives || enc->settings->iv)
        print_hex(stream, "iv ", secrets->iv, enc->params.cipher->iv_size);
    funlockfile(stream);
}
