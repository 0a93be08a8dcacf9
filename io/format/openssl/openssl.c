#include "io/format/openssl/openssl.h"

#include <stdlib.h>
#include <string.h>

#include "pinned/secret.h"

struct preparation {
    bool has_salt;
    uint8_t salt[GC_MAX_SALT_SIZE];
    uint8_t derived[]; /* from that salt: the key, then the IV */
};

static gc_status derive(struct gc_openssl_secrets *secrets, const struct gc_openssl_params *params,
                        const struct gc_salt *salt, const struct preparation *prepared)
{
    size_t key_size = params->cipher->key_size, iv_size = params->cipher->iv_size;
    uint8_t derived[GC_MAX_KEY_SIZE + GC_MAX_IV_SIZE] = {0};
    gc_status status = GC_OK;

    if (prepared && prepared->has_salt && memcmp(prepared->salt, salt->bytes, salt->size) == 0)
        memcpy(derived, prepared->derived, key_size + iv_size);
    else if (params->password && key_size > 0)
        status = gc_kdf_derive(derived, key_size + iv_size, &params->kdf, params->password,
                               salt->bytes, salt->size);
    memcpy(secrets->key, params->key ? params->key : derived, key_size);
    memcpy(secrets->iv, params->iv ? params->iv : derived + key_size, iv_size);
    gc_wipe(derived, sizeof derived);
    return status;
}

static gc_status make_key(struct gc_key **key, const struct gc_openssl_params *params,
                          enum gc_direction direction, const struct gc_salt *salt,
                          const struct preparation *prepared)
{
    const struct gc_cipher *cipher = params->cipher;
    struct gc_openssl_secrets secrets;

    /* Since OpenSSL 3.2, key wrap takes the IV of its standard even with a password. */
    bool has_iv = cipher->iv_size > 0 && (cipher->mode != GC_MODE_WRAP || params->iv);

    gc_status status = derive(&secrets, params, salt, prepared);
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

    gc_status status = read_salt(&salt, *top, params);
    return status == GC_OK ? make_key(key, params, GC_DECRYPT, &salt, header->prepared.reading)
                           : status;
}

bool gc_openssl_writes_header(const struct gc_openssl_params *params)
{
    return params->salt.size > 0 && (!params->salt_given || params->header_with_given_salt);
}

static gc_status choose_salt(struct gc_salt *salt, const struct gc_openssl_params *params)
{
    *salt = params->salt;
    return salt->size > 0 && !params->salt_given ? gc_salt_generate(salt) : GC_OK;
}

static gc_status write_header(struct gc_key **key, struct gc_header *header, const void *context)
{
    const struct gc_openssl_params *params = context;
    const struct preparation *prepared = header->prepared.writing;
    struct gc_salt salt = params->salt;

    gc_status status = prepared ? GC_OK : choose_salt(&salt, params);
    if (prepared)
        memcpy(salt.bytes, prepared->salt, salt.size);
    if (status == GC_OK && gc_openssl_writes_header(params))
        status = gc_salted_make(&header->bytes, &header->size, &salt);
    return status == GC_OK ? make_key(key, params, GC_ENCRYPT, &salt, prepared) : status;
}

/* Many keys at once */

static size_t derived_size(const struct gc_openssl_params *params)
{
    return params->cipher->key_size + params->cipher->iv_size;
}

static size_t preparation_size(const void *context, enum gc_direction direction)
{
    const struct gc_openssl_params *params = context;

    (void)direction;
    if (!params->password || params->cipher->key_size == 0 || !gc_kdf_has_batch(&params->kdf))
        return 0;
    return sizeof(struct preparation) + derived_size(params);
}

static void note_salt(struct preparation *preparation, const struct gc_salt *salt)
{
    memcpy(preparation->salt, salt->bytes, salt->size);
    preparation->has_salt = true;
}

static void scan(void *preparation, struct gc_source **top, const void *context)
{
    struct gc_openssl_params silent = *(const struct gc_openssl_params *)context;
    struct gc_salt salt = silent.salt;

    silent.reports = (struct gc_openssl_reports){0};
    if (read_salt(&salt, *top, &silent) == GC_OK)
        note_salt(preparation, &salt);
}

static gc_status derive_many(const struct gc_preparations *many, const void *context,
                             enum gc_direction direction)
{
    const struct gc_openssl_params *params = context;
    struct gc_derivation *each = calloc(many->count + 1, sizeof *each);
    struct gc_derivations derivations = {params->password, derived_size(params), params->salt.size,
                                         each, .more = many->more};

    gc_status status = each ? GC_OK : gc_fail_memory();
    for (size_t i = 0; status == GC_OK && i < many->count; i++) {
        struct preparation *preparation = (void *)(many->first + i * many->stride);
        struct gc_salt salt;

        if (direction == GC_ENCRYPT && (status = choose_salt(&salt, params)) == GC_OK)
            note_salt(preparation, &salt);
        if (preparation->has_salt)
            each[derivations.count++] =
                (struct gc_derivation){preparation->derived, preparation->salt};
    }
    if (status == GC_OK)
        status = gc_kdf_derive_many(&derivations, &params->kdf, many->engine);
    free(each);
    return status;
}

const struct gc_format gc_openssl_format = {
    .suffix = ".enc",
    .recognise = gc_salted_detect,
    .read_header = read_header,
    .write_header = write_header,
    .key_work = &(const struct gc_key_work){preparation_size, scan, derive_many},
};
