#include "io/format/openssl/openssl.h"

#include <string.h>

#include "pinned/secret.h"

static gc_status derive(struct gc_openssl_secrets *secrets, const struct gc_openssl_params *params,
                        const struct gc_salt *salt)
{
    size_t key_size = params->cipher->key_size, iv_size = params->cipher->iv_size;
    uint8_t derived[GC_MAX_KEY_SIZE + GC_MAX_IV_SIZE] = {0};
    gc_status status = GC_OK;

    if (params->password && key_size > 0)
        status = gc_kdf_derive(derived, key_size + iv_size, &params->kdf, params->password,
                               salt->bytes, salt->size);
    memcpy(secrets->key, params->key ? params->key : derived, key_size);
    memcpy(secrets->iv, params->iv ? params->iv : derived + key_size, iv_size);
    gc_wipe(derived, sizeof derived);
    return status;
}

static gc_status make_key(struct gc_key **key, const struct gc_openssl_params *params,
                          enum gc_direction direction, const struct gc_salt *salt)
{
    const struct gc_cipher *cipher = params->cipher;
    struct gc_openssl_secrets secrets;

    /* Since OpenSSL 3.2, key wrap takes the IV of its standard even with a password. */
    bool has_iv = cipher->iv_size > 0 && (cipher->mode != GC_MODE_WRAP || params->iv);

    gc_status status = derive(&secrets, params, salt);
    if (status == GC_OK && params->reports.secrets)
        status = params->reports.secrets(params->reports.context, &secrets, salt);
    if (status == GC_OK)
        status = gc_key_create(key, cipher, direction, secrets.key, has_iv ? secrets.iv : NULL);
    gc_wipe(&secrets, sizeof secrets);
    return status;
}

/* With a given salt, a file may have a header or none, depending on the OpenSSL that wrote it. */
static gc_status read_salt(struct gc_salt *salt, struct gc_source *source,
                           const struct gc_openssl_params *params)
{
    const struct gc_openssl_reports *reports = &params->reports;
    bool has_header = salt->size > 0;

    gc_status status =
        has_header && params->salt_given ? gc_salted_detect(source, &has_header) : GC_OK;
    if (status != GC_OK)
        return status;
    if (!has_header)
        return reports->no_header ? reports->no_header(reports->context, source) : GC_OK;

    status = gc_salted_read(source, salt);
    if (status == GC_OK && params->salt_given && reports->other_salt &&
        memcmp(salt->bytes, params->salt.bytes, salt->size) != 0)
        reports->other_salt(source->name);
    return status;
}

static gc_status read_header(struct gc_key **key, struct gc_header *header, struct gc_source **top,
                             const void *context)
{
    const struct gc_openssl_params *params = context;
    struct gc_salt salt = params->salt;

    (void)header;
    gc_status status = read_salt(&salt, *top, params);
    return status == GC_OK ? make_key(key, params, GC_DECRYPT, &salt) : status;
}

bool gc_openssl_writes_header(const struct gc_openssl_params *params)
{
    return params->salt.size > 0 && (!params->salt_given || params->header_with_given_salt);
}

static gc_status write_header(struct gc_key **key, struct gc_header *header, const void *context)
{
    const struct gc_openssl_params *params = context;
    struct gc_salt salt = params->salt;

    gc_status status = salt.size > 0 && !params->salt_given ? gc_salt_generate(&salt) : GC_OK;
    if (status == GC_OK && gc_openssl_writes_header(params))
        status = gc_salted_make(&header->bytes, &header->size, &salt);
    return status == GC_OK ? make_key(key, params, GC_ENCRYPT, &salt) : status;
}

const struct gc_format gc_openssl_format = {
    .suffix = ".enc",
    .recognise = gc_salted_detect,
    .read_header = read_header,
    .write_header = write_header,
};
