#include "kernels/cipher.h"

#include <ctype.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/objects.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "kernels/legacy.h"
#include "kernels/numbers.h"
#include "kernels/primitive.h"

#define TWIN_PREFIX "bitsliced-" /* such rows are reached only through gc_cipher_bitsliced() */

static const struct row {
    const struct gc_primitive *primitive;
    enum { GC_CPU_OURS, GC_CPU_LIBCRYPTO } cpu;
    struct variant {
        const char *stem;
        size_t key_size;
    } variants[4]; /* up to one that is empty */
} rows[] = {
#define GC_CIPHER(file, cpu, ...) {&gc_primitive_##file, cpu, {__VA_ARGS__}},
#include "kernels/ciphers/list.h"
#undef GC_CIPHER
};

static const struct suffix {
    const char *text;
    enum gc_mode mode;
    unsigned least_block_size, most_block_size;
} suffixes[] = {
    {"-ecb", GC_MODE_ECB, 8, 16}, {"-cbc", GC_MODE_CBC, 8, 16},  {"-cfb", GC_MODE_CFB, 8, 16},
    {"-ofb", GC_MODE_OFB, 8, 16}, {"-ctr", GC_MODE_CTR, 16, 16}, {"", GC_MODE_CHACHA, 64, 64},
};

/* The ciphers found so far. They are never freed, so callers need not count references. */
static struct known {
    struct gc_cipher cipher;
    struct known *next;
} * known;
static pthread_mutex_t known_lock = PTHREAD_MUTEX_INITIALIZER;

/* Takes over the draft's reference to its EVP_CIPHER. */
static gc_status intern(const struct gc_cipher **cipher, const struct gc_cipher *draft)
{
    pthread_mutex_lock(&known_lock);
    struct known *entry = known;
    while (entry && strcmp(entry->cipher.name, draft->name) != 0)
        entry = entry->next;
    if (!entry && (entry = malloc(sizeof *entry)) != NULL) {
        *entry = (struct known){*draft, known};
        known = entry;
    } else {
        EVP_CIPHER_free((EVP_CIPHER *)draft->evp);
    }
    pthread_mutex_unlock(&known_lock);
    if (!entry)
        return gc_fail_memory();
    *cipher = &entry->cipher;
    return GC_OK;
}

/* Visits the ciphers that the rows and modes make, until `visit` returns true for a row. */
static const struct row *each_of_ours(bool (*visit)(void *, const struct gc_cipher *),
                                      void *context, struct gc_cipher *draft)
{
    for (const struct row *row = rows; row < rows + GC_COUNT(rows); row++) {
        unsigned block_size = row->primitive->block_size;
        for (const struct variant *variant = row->variants; variant->stem; variant++) {
            for (const struct suffix *end = suffixes; end < suffixes + GC_COUNT(suffixes); end++) {
                if (block_size < end->least_block_size || block_size > end->most_block_size)
                    continue;
                *draft = (struct gc_cipher){
                    .mode = end->mode,
                    .key_size = variant->key_size,
                    .iv_size = end->mode == GC_MODE_ECB ? 0 : gc_min(block_size, GC_MAX_IV_SIZE),
                    .block_size = block_size,
                    .primitive = row->primitive,
                };
                snprintf(draft->name, sizeof draft->name, "%s%s", variant->stem, end->text);
                if (visit(context, draft))
                    return row;
            }
        }
    }
    return NULL;
}

static bool has_name(void *name, const struct gc_cipher *draft)
{
    return strcasecmp(name, draft->name) == 0;
}

static const struct row *draft_ours(struct gc_cipher *draft, const char *name)
{
    const struct row *row = each_of_ours(has_name, (void *)name, draft);
    for (char *letter = draft->name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return row;
}

static bool is_twin(const char *name)
{
    return strncasecmp(name, TWIN_PREFIX, strlen(TWIN_PREFIX)) == 0;
}

static EVP_CIPHER *fetch(const char *name)
{
    ERR_set_mark();
    EVP_CIPHER *evp = EVP_CIPHER_fetch(NULL, name, NULL);
    const EVP_CIPHER *old = evp ? NULL : EVP_get_cipherbyname(name); /* knows names, not code */
    OSSL_LIB_CTX *legacy = old ? gc_legacy_context() : NULL;
    if (legacy)
        evp = EVP_CIPHER_fetch(legacy, EVP_CIPHER_get0_name(old), NULL);
    ERR_pop_to_mark();
    return evp;
}

static gc_status classify(enum gc_mode *mode, const EVP_CIPHER *evp)
{
    static const enum gc_mode plain[] = {
        [EVP_CIPH_STREAM_CIPHER] = GC_MODE_SERIAL, [EVP_CIPH_ECB_MODE] = GC_MODE_ECB,
        [EVP_CIPH_CBC_MODE] = GC_MODE_CBC,         [EVP_CIPH_CFB_MODE] = GC_MODE_CFB,
        [EVP_CIPH_OFB_MODE] = GC_MODE_OFB,         [EVP_CIPH_CTR_MODE] = GC_MODE_CTR,
    };
    unsigned long flags = EVP_CIPHER_get_flags(evp);
    size_t kind = (size_t)EVP_CIPHER_get_mode(evp);
    const char *name = EVP_CIPHER_get0_name(evp);

    if (flags & EVP_CIPH_FLAG_AEAD_CIPHER)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s: AEAD ciphers not supported", name);
    if (kind == EVP_CIPH_XTS_MODE)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s: XTS ciphers not supported", name);
    if (flags & EVP_CIPH_FLAG_CTS)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s: CTS ciphers not supported", name);
    if ((kind >= GC_COUNT(plain) && kind != EVP_CIPH_WRAP_MODE) ||
        EVP_CIPHER_get_key_length(evp) > GC_MAX_KEY_SIZE ||
        EVP_CIPHER_get_iv_length(evp) > GC_MAX_IV_SIZE)
        return gc_fail(GC_ERR_UNSUPPORTED, "%s: this mode is not supported", name);
    *mode = kind == EVP_CIPH_WRAP_MODE ? GC_MODE_WRAP : plain[kind];
    return GC_OK;
}

static gc_status draft_libcrypto(struct gc_cipher *draft, EVP_CIPHER *evp)
{
    const char *name = EVP_CIPHER_get0_name(evp);
    const struct row *row = draft_ours(draft, name); /* it may have been an alias of ours */
    if (row && row->cpu == GC_CPU_OURS) {
        EVP_CIPHER_free(evp);
        return GC_OK;
    }
    if (!row) {
        *draft = (struct gc_cipher){
            .key_size = (size_t)EVP_CIPHER_get_key_length(evp),
            .iv_size = (size_t)EVP_CIPHER_get_iv_length(evp),
        };
        draft->block_size = gc_max((size_t)EVP_CIPHER_get_block_size(evp), draft->iv_size);
        gc_status status = classify(&draft->mode, evp);
        if (status != GC_OK) {
            EVP_CIPHER_free(evp);
            return status;
        }
    }
    draft->evp = evp;
    snprintf(draft->name, sizeof draft->name, "%s", name);
    return GC_OK;
}

gc_status gc_cipher_find(const struct gc_cipher **cipher, const char *name)
{
    static const struct gc_cipher copy = {.name = "NULL", .mode = GC_MODE_NONE, .block_size = 1};
    if (strcasecmp(name, copy.name) == 0) {
        *cipher = &copy;
        return GC_OK;
    }

    struct gc_cipher draft;
    const struct row *row = is_twin(name) ? NULL : draft_ours(&draft, name);
    if (row && row->cpu == GC_CPU_OURS)
        return intern(cipher, &draft);

    EVP_CIPHER *evp = fetch(name);
    if (!evp && (row || EVP_get_cipherbyname(name)))
        return gc_fail(GC_ERR_UNSUPPORTED, "%s: this libcrypto does not provide it", name);
    if (!evp)
        return gc_fail(GC_ERR_ARGUMENT, "unknown cipher");
    gc_status status = draft_libcrypto(&draft, evp);
    return status == GC_OK ? intern(cipher, &draft) : status;
}

gc_status gc_cipher_sealed(const struct gc_cipher **cipher)
{
    struct gc_cipher draft = {
        .name = "ChaCha20-Poly1305",
        .mode = GC_MODE_SEALED,
        .key_size = 32,
        .block_size = gc_primitive_chacha20.block_size,
        .primitive = &gc_primitive_chacha20,
    };
    draft.evp = EVP_CIPHER_fetch(NULL, draft.name, NULL);
    return draft.evp ? intern(cipher, &draft) : gc_fail_libcrypto("cannot load %s", draft.name);
}

gc_status gc_cipher_bitsliced(const struct gc_cipher **cipher)
{
    const struct gc_cipher *plain = *cipher;
    char name[sizeof TWIN_PREFIX + sizeof plain->name];
    struct gc_cipher draft;

    snprintf(name, sizeof name, TWIN_PREFIX "%s", plain->name);
    if ((plain->mode != GC_MODE_ECB && plain->mode != GC_MODE_CTR) || !draft_ours(&draft, name))
        return gc_fail(GC_ERR_UNSUPPORTED, "%s has no bitsliced form; AES in ECB and CTR has",
                       plain->name);
    snprintf(draft.name, sizeof draft.name, "%.20s (bitsliced)", plain->name);
    return intern(cipher, &draft);
}

struct names {
    char (*each)[sizeof known->cipher.name];
    size_t count;
    bool out_of_memory;
};

static void add_name(struct names *names, const char *name)
{
    void *grown = reallocarray(names->each, names->count + 1, sizeof *names->each);
    if (!grown) {
        names->out_of_memory = true;
        return;
    }
    names->each = grown;
    snprintf(names->each[names->count++], sizeof *names->each, "%s", name);
}

static bool add_ours(void *names, const struct gc_cipher *draft)
{
    add_name(names, draft->name);
    return false;
}

static void add_libcrypto(const OBJ_NAME *entry, void *names)
{
    if (islower((unsigned char)entry->name[0])) /* most are there in both cases */
        add_name(names, entry->name);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

gc_status gc_cipher_list(void (*visit)(void *context, const char *name), void *context)
{
    struct names names = {0};
    struct gc_cipher draft;

    if (!OPENSSL_init_crypto(OPENSSL_INIT_ADD_ALL_CIPHERS, NULL))
        return gc_fail_libcrypto("cannot list the ciphers");
    each_of_ours(add_ours, &names, &draft);
    OBJ_NAME_do_all(OBJ_NAME_TYPE_CIPHER_METH, add_libcrypto, &names);
    if (names.out_of_memory || !names.each) {
        free(names.each);
        return gc_fail_memory();
    }

    qsort(names.each, names.count, sizeof *names.each, compare_names);
    for (size_t i = 0; i < names.count; i++) {
        const struct gc_cipher *cipher;
        bool repeated = i > 0 && strcmp(names.each[i], names.each[i - 1]) == 0;
        if (!repeated && gc_cipher_find(&cipher, names.each[i]) == GC_OK)
            visit(context, names.each[i]);
    }
    free(names.each);
    return GC_OK;
}

bool gc_cipher_pads(const struct gc_cipher *cipher)
{
    return cipher->mode == GC_MODE_ECB || cipher->mode == GC_MODE_CBC;
}

bool gc_cipher_is_stream(const struct gc_cipher *cipher)
{
    return !gc_cipher_pads(cipher) && cipher->mode != GC_MODE_NONE && cipher->mode != GC_MODE_WRAP;
}
