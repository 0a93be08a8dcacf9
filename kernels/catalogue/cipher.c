#include "kernels/catalogue/cipher.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "kernels/base/numbers.h"
#include "kernels/catalogue/legacy.h"
#include "kernels/catalogue/primitive.h"
#include "kernels/catalogue/rows.h"

/* Such rows are reached only through gc_cipher_bitsliced(). */
#define BITSLICED_PREFIX "bitsliced-"

/* The ciphers found so far. They are never freed, so callers need not count references. */
static struct known {
    struct gc_cipher cipher;
    struct known *next;
} * known;

/*
 * Guards that list, and is held across lookups in libcrypto, whose own locks fork() could otherwise
 * copy while another thread holds them. fork() waits for this one.
 */
static pthread_mutex_t catalogue_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&catalogue_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&catalogue_lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    (void)pthread_atfork(lock, unlock, unlock);
}

static bool is_same(const struct gc_cipher *a, const struct gc_cipher *b)
{
    return a->primitive == b->primitive && a->aead == b->aead && strcmp(a->name, b->name) == 0;
}

/* Takes over the draft's reference to its EVP_CIPHER. The lock is held. */
static gc_status intern(const struct gc_cipher **cipher, const struct gc_cipher *draft)
{
    struct known *entry = known;
    while (entry && !is_same(&entry->cipher, draft))
        entry = entry->next;
    if (!entry && (entry = malloc(sizeof *entry)) != NULL) {
        *entry = (struct known){*draft, known};
        known = entry;
    } else {
        EVP_CIPHER_free((EVP_CIPHER *)draft->evp);
    }
    if (!entry)
        return gc_fail_memory();
    *cipher = &entry->cipher;
    return GC_OK;
}

static bool is_bitsliced(const char *name)
{
    return strncasecmp(name, BITSLICED_PREFIX, strlen(BITSLICED_PREFIX)) == 0;
}

static EVP_CIPHER *fetch(const char *name)
{
    ERR_set_mark();
    EVP_CIPHER *evp = EVP_CIPHER_fetch(NULL, name, NULL);
    const EVP_CIPHER *old = evp ? NULL : EVP_get_cipherbyname(name); /* has legacy names too */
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
    const struct gc_row *row = gc_rows_find(draft, name); /* it may have been an alias of ours */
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

static gc_status find(const struct gc_cipher **cipher, const char *name)
{
    static const struct gc_cipher copy = {.name = "NULL", .mode = GC_MODE_NONE, .block_size = 1};
    if (strcasecmp(name, copy.name) == 0) {
        *cipher = &copy;
        return GC_OK;
    }

    struct gc_cipher draft;
    const struct gc_row *row = is_bitsliced(name) ? NULL : gc_rows_find(&draft, name);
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

gc_status gc_cipher_find(const struct gc_cipher **cipher, const char *name)
{
    lock();
    gc_status status = find(cipher, name);
    unlock();
    return status;
}

/* Gives the draft the cipher of its name from libcrypto's default context, and interns it. */
static gc_status intern_with_default(const struct gc_cipher **cipher, struct gc_cipher *draft)
{
    lock();
    ERR_set_mark();
    draft->evp = EVP_CIPHER_fetch(NULL, draft->name, NULL);
    ERR_pop_to_mark();
    gc_status status =
        draft->evp ? intern(cipher, draft)
                   : gc_fail(GC_ERR_UNSUPPORTED,
                             "%s: no provider that OpenSSL's configuration allows has this cipher",
                             draft->name);
    unlock();
    return status;
}

gc_status gc_cipher_of_aead(const struct gc_cipher **cipher, const struct gc_aead *aead)
{
    struct gc_cipher draft = {
        .mode = GC_MODE_SEALED,
        .key_size = aead->key_size,
        .iv_size = aead->iv_size,
        .block_size = aead->primitive->block_size,
        .primitive = aead->primitive,
        .aead = aead,
    };
    snprintf(draft.name, sizeof draft.name, "%s", aead->name);
    return intern_with_default(cipher, &draft);
}

gc_status gc_cipher_bitsliced(const struct gc_cipher **cipher)
{
    const struct gc_cipher *plain = *cipher;
    char name[sizeof BITSLICED_PREFIX + sizeof plain->name];
    struct gc_cipher draft;

    snprintf(name, sizeof name, BITSLICED_PREFIX "%s", plain->name);
    if ((plain->mode != GC_MODE_ECB && plain->mode != GC_MODE_CTR) || !gc_rows_find(&draft, name))
        return gc_fail(GC_ERR_UNSUPPORTED, "%s has no bitsliced form; AES in ECB and CTR has",
                       plain->name);
    snprintf(draft.name, sizeof draft.name, "%.20s (bitsliced)", plain->name);
    lock();
    gc_status status = intern(cipher, &draft);
    unlock();
    return status;
}

gc_status gc_cipher_of_libcrypto(const struct gc_cipher **cipher)
{
    struct gc_cipher draft = **cipher;
    draft.primitive = NULL;
    return draft.mode == GC_MODE_NONE ? GC_OK : intern_with_default(cipher, &draft);
}

bool gc_cipher_pads(const struct gc_cipher *cipher)
{
    return cipher->mode == GC_MODE_ECB || cipher->mode == GC_MODE_CBC;
}

bool gc_cipher_is_slow(const struct gc_cipher *cipher)
{
    return cipher->primitive ? cipher->block_size == 8 : cipher->mode != GC_MODE_NONE;
}

bool gc_cipher_is_stream(const struct gc_cipher *cipher)
{
    return !gc_cipher_pads(cipher) && cipher->mode != GC_MODE_NONE && cipher->mode != GC_MODE_WRAP;
}
