#include "io/format/gcm/key_file.h"

#include <openssl/asn1.h>
#include <openssl/crypto.h>
#include <string.h>

#include "io/filter/hex.h"
#include "io/filter/shape.h"
#include "io/format/age/key_text.h"
#include "io/format/age/sealed_key.h"
#include "pinned/secret.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { ROOM = GC_GCM_MAX_KEY_FILE_SIZE + 1 };

struct contents {
    const char *name;
    size_t size;
    bool was_sealed;
    uint8_t bytes[ROOM];
};

gc_status gc_gcm_key_generate(struct gc_sink **top)
{
    uint8_t key[GC_GCM_KEY_SIZE];

    gc_status status = gc_age_random(key, sizeof key);
    if (status == GC_OK)
        status = gc_hex_push_encoder(top);
    if (status == GC_OK)
        status = (*top)->write(*top, key, sizeof key);
    gc_wipe(key, sizeof key);
    return status;
}

bool gc_gcm_holds_key(const char *text)
{
    return !strchr(text, '/') && strspn(text, HEX_DIGITS) / 2 >= GC_GCM_SHORT_KEY_SIZE;
}

static bool is_key_size(size_t size)
{
    return size == GC_GCM_KEY_SIZE || size == GC_GCM_SHORT_KEY_SIZE;
}

/* Whether it is UTF-8 that someone could have typed. One random 128-bit key in 190,000 is. */
static bool is_text(const struct contents *file)
{
    for (size_t at = 0; at < file->size;) {
        unsigned long character;
        int length = UTF8_getc(file->bytes + at, (int)(file->size - at), &character);
        if (length <= 0 || (character < ' ' && !strchr("\t\r\n", (int)character)))
            return false;
        at += (size_t)length;
    }
    return true;
}

static gc_status refuse(const struct contents *file, const char *reason)
{
    return gc_fail(GC_ERR_FORMAT, "%s is not a GCM key: %s", file->name, reason);
}

static gc_status parse_hex(struct gc_gcm_key *key, struct contents *file)
{
    struct gc_age_text text = {.rest = (char *)file->bytes};

    gc_age_text_tidy(text.rest, file->size);
    const char *line = gc_age_text_next(&text);
    if (!line)
        return refuse(file, "it is empty, or has only comments");
    if (gc_age_holds_identity(line) || strstr(line, GC_PEM_BEGIN))
        return refuse(file, "it holds an identity or a PEM key");

    size_t digits = strspn(line, HEX_DIGITS);
    if (line[digits] != '\0')
        return refuse(file, "a key is 64 or 32 random hex digits, never a password; `gpucrypt "
                            "keygen -gcm` makes one");
    if (digits % 2 != 0 || !is_key_size(digits / 2))
        return gc_fail(GC_ERR_FORMAT, "%s is not a GCM key: it has %zu hex digits, not 64 or 32",
                       file->name, digits);
    if (gc_age_text_next(&text))
        return refuse(file, "it has more than one line");
    if (!OPENSSL_hexstr2buf_ex(key->bytes, sizeof key->bytes, &key->size, line, '\0'))
        return gc_fail_libcrypto("cannot decode %s", file->name);
    return GC_OK;
}

static gc_status parse(struct gc_gcm_key *key, struct contents *file)
{
    if (is_key_size(file->size) && !is_text(file)) {
        if (!file->was_sealed)
            return refuse(
                file,
                "it is binary; if those bytes are a random key, `xxd -p -c 32` writes them in hex");
        memcpy(key->bytes, file->bytes, key->size = file->size);
        return GC_OK;
    }
    if (!memchr(file->bytes, '\0', file->size))
        return parse_hex(key, file);
    gc_status status = refuse(file, "it is not a line of hex");
    gc_shape_explain(GC_EXPECT_KEYS, file->bytes, file->size);
    return status;
}

static gc_status read_rest(struct contents *file, struct gc_source *source)
{
    gc_status status = gc_source_read(source, file->bytes, ROOM, &file->size);

    return status == GC_OK && file->size == ROOM
               ? refuse(file, "it is larger than the limit of 4 KiB")
               : status;
}

static gc_status read_sealed(struct contents *file, struct gc_source **top,
                             const struct gc_age_params *age)
{
    uint8_t chunk[ROOM];
    struct gc_job job = {.last = true, .in = chunk, .out = file->bytes};

    gc_status status = gc_age_format.read_header(&job.key, &(struct gc_header){0}, top, age);
    if (status == GC_OK)
        status = read_rest(file, *top);
    if (status == GC_OK) {
        memcpy(chunk, file->bytes, job.in_size = file->size);
        status = gc_age_decrypt_key_file(&job, file->name);
    }
    file->size = job.out_size;
    gc_key_destroy(job.key);
    return status;
}

gc_status gc_gcm_key_read(struct gc_gcm_key **key, struct gc_source **top,
                          const struct gc_age_params *age)
{
    struct contents *file = gc_secret_alloc(sizeof *file);

    *key = gc_secret_alloc(sizeof **key);
    gc_status status = file && *key ? gc_age_detect(*top, &file->was_sealed) : gc_fail_memory();
    if (status == GC_OK) {
        file->name = (*top)->name;
        status = file->was_sealed ? read_sealed(file, top, age) : read_rest(file, *top);
    }
    if (status == GC_OK)
        status = parse(*key, file);
    gc_secret_free(file);
    if (status != GC_OK) {
        gc_secret_free(*key);
        *key = NULL;
    }
    return status;
}
