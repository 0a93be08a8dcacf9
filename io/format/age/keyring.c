/* Fills a keyring from key files. */
#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "io/file/text.h"
#include "io/filter/armor.h"
#include "io/filter/shape.h"
#include "io/format/age/key_text.h"
#include "io/format/age/keyring_state.h"
#include "io/format/age/sealed_key.h"
#include "io/keys/ssh.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

gc_status gc_age_keyring_create(struct gc_age_keyring **ring, enum gc_age_role role,
                                struct gc_age_user user)
{
    struct gc_age_keyring *made = *ring = calloc(1, sizeof *made);
    if (!made)
        return gc_fail_memory();
    made->own_host.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    made->host = &made->own_host;
    made->role = role;
    made->user = user;
    made->keys_end = &made->keys;
    made->locked_end = &made->locked;
    return GC_OK;
}

void gc_age_keyring_destroy(struct gc_age_keyring *ring)
{
    if (!ring)
        return;
    for (struct gc_age_locked *locked = ring->locked, *next; locked; locked = next) {
        next = locked->next;
        gc_age_keyring_destroy(locked->inside);
        gc_age_header_release(&locked->header);
        gc_age_keys_free(locked->public_half);
        free(locked->bytes);
        free(locked->name);
        free(locked);
    }
    gc_age_keys_free(ring->keys);
    pthread_mutex_destroy(&ring->own_host.lock);
    free(ring);
}

void gc_age_keyring_allow_plugins(struct gc_age_keyring *ring, struct gc_plugin_user user)
{
    ring->host->user = user;
}

const struct gc_age_key *gc_age_keyring_keys(const struct gc_age_keyring *ring)
{
    return ring->keys;
}

bool gc_age_keyring_has_locked(const struct gc_age_keyring *ring)
{
    return ring->locked != NULL;
}

static struct gc_age_locked *add_locked(struct gc_age_keyring *ring, const char *name)
{
    struct gc_age_locked *locked = *ring->locked_end = calloc(1, sizeof *locked);
    if (!locked)
        return NULL;
    ring->locked_end = &locked->next;
    ring->count++;
    locked->name = strdup(name);
    return locked->name ? locked : NULL;
}

/* `bytes` has room for one more than the limit. */
static gc_status read_rest(char *bytes, size_t *size, struct gc_source *source)
{
    gc_status status = gc_source_read(source, (uint8_t *)bytes, GC_AGE_MAX_KEY_FILE_SIZE + 1, size);
    if (status == GC_OK && *size > GC_AGE_MAX_KEY_FILE_SIZE)
        return gc_fail(GC_ERR_FORMAT, "%s is larger than the limit of %d MiB for a key file",
                       source->name, GC_AGE_MAX_KEY_FILE_SIZE >> 20);
    return status;
}

/* Reads an identity file that is sealed with a passphrase, and leaves it locked. */
static gc_status add_sealed(struct gc_age_keyring *ring, struct gc_source **top)
{
    const char *name = (*top)->name;
    struct gc_age_header header;

    if (ring->role == GC_AGE_RECIPIENT)
        return gc_fail(GC_ERR_FORMAT, "%s is a sealed file, not a list of recipients", name);
    gc_status status = gc_age_header_read(&header, top);
    if (status == GC_OK && !gc_age_header_has_passphrase(&header))
        status = gc_fail(GC_ERR_FORMAT, "%s is a file sealed to a key, not an identity file", name);
    if (status == GC_OK)
        status = gc_age_check(&header, &gc_age_scrypt);
    struct gc_age_locked *locked = status == GC_OK ? add_locked(ring, name) : NULL;
    if (!locked) {
        gc_age_header_release(&header);
        return status == GC_OK ? gc_fail_memory() : status;
    }
    locked->header = header;
    locked->header.name = locked->name;
    locked->bytes = malloc(GC_AGE_MAX_KEY_FILE_SIZE + 1);
    return locked->bytes ? read_rest(locked->bytes, &locked->size, *top) : gc_fail_memory();
}

struct string_source {
    struct gc_source source;
    const char *rest;
};

static gc_status read_string(struct gc_source *source, uint8_t *buffer, size_t size, size_t *got)
{
    struct string_source *string = (struct string_source *)source;

    *got = strnlen(string->rest, size);
    memcpy(buffer, string->rest, *got);
    string->rest += *got;
    return GC_OK;
}

static gc_status add_armored(struct gc_age_keyring *ring, const char *armor, const char *name)
{
    struct string_source string = {{.read = read_string, .name = name}, armor};
    struct gc_source *top = &string.source;

    gc_status status = add_sealed(ring, &top);
    gc_source_destroy(top);
    return status;
}

static gc_status check_room(const struct gc_age_keyring *ring)
{
    if (ring->count >= GC_AGE_MAX_KEYS)
        return gc_fail(GC_ERR_ARGUMENT, "more keys than the limit of %d", GC_AGE_MAX_KEYS);
    return GC_OK;
}

gc_status gc_age_keyring_keep(struct gc_age_keyring *ring, struct gc_age_key *key, gc_status status)
{
    if (status == GC_OK)
        status = check_room(ring);
    if (status == GC_OK && ring->role == GC_AGE_RECIPIENT)
        status = gc_age_check_mix(ring->keys, key);
    if (status == GC_OK && key->plugin)
        status = gc_age_plugin_key_attach(key, ring->host);
    ring->incomplete |= status == GC_ERR_UNSUPPORTED;
    if (status != GC_OK) {
        gc_age_keys_free(key);
        return status;
    }
    *ring->keys_end = key;
    ring->keys_end = &key->next;
    ring->count++;
    return GC_OK;
}

gc_status gc_age_keyring_add_key(struct gc_age_keyring *ring, char *entry,
                                 const struct gc_age_key *passphrase)
{
    struct gc_age_key *key;
    gc_status status = ring->role == GC_AGE_RECIPIENT
                           ? gc_age_parse_recipient(&key, entry)
                           : gc_age_parse_identity(&key, entry, passphrase);
    return gc_age_keyring_keep(ring, key, status);
}

gc_status gc_age_keyring_add_plugin(struct gc_age_keyring *ring, const char *name)
{
    struct gc_age_key *key;
    gc_status status = gc_age_key_from_plugin_name(&key, name);
    return gc_age_keyring_keep(ring, key, status);
}

static gc_status add_locked_pem(struct gc_age_keyring *ring, const char *entry, const char *name)
{
    struct gc_age_locked *locked = add_locked(ring, name);
    if (locked)
        locked->bytes = strdup(entry);
    if (!locked || !locked->bytes)
        return gc_fail_memory();

    EVP_PKEY *pair;
    gc_status status = gc_ssh_parse_public_half(&pair, entry);
    if (status == GC_OK && pair)
        status = gc_age_key_from_ssh(&locked->public_half, pair, GC_AGE_RECIPIENT);
    EVP_PKEY_free(pair);
    if (status != GC_OK) {
        gc_age_keys_free(locked->public_half);
        locked->public_half = NULL;
    }
    return status == GC_ERR_UNSUPPORTED ? GC_OK : status; /* too weak to seal to, but it may open */
}

/* `place` names the file and the line, for messages. */
static gc_status add_entry(struct gc_age_keyring *ring, char *entry, const char *name,
                           const char *place)
{
    gc_status status = check_room(ring);
    if (status != GC_OK)
        return gc_fail(status, "%s: %s", place, gc_failure());

    char *rewrapped;
    status = gc_age_text_rewrap(&rewrapped, entry);
    if (status != GC_OK)
        return status;
    if (rewrapped)
        entry = rewrapped;

    if (gc_starts_with(entry, GC_ARMOR_BEGIN)) {
        status = add_armored(ring, entry, name);
    } else {
        status = gc_age_keyring_add_key(ring, entry, NULL);
        if (status == GC_ERR_NO_KEY)
            status = add_locked_pem(ring, entry, name);
        if (status != GC_OK)
            gc_explain("%s: %s", place, gc_failure());
        if (status == GC_ERR_FORMAT || status == GC_ERR_ARGUMENT)
            gc_shape_explain(GC_EXPECT_KEYS, entry, strlen(entry));
    }
    gc_secret_free(rewrapped);
    return status;
}

/*
 * A list of SSH keys often has some that no age can use, and a spare identity does no harm. But to
 * go on without an age recipient that needs a plugin or ML-KEM would lock its owner out.
 */
static bool may_skip(const struct gc_age_keyring *ring, const char *entry)
{
    return ring->role == GC_AGE_IDENTITY || !gc_age_is_native_recipient(entry);
}

gc_status gc_age_keyring_add_text(struct gc_age_keyring *ring, char *bytes, size_t size,
                                  const char *name)
{
    struct gc_age_text text = {.rest = bytes};
    size_t count_before = ring->count, entries = 0;

    size_t text_size = strnlen(bytes, size);
    if (text_size < size) {
        size_t from = text_size - gc_min(text_size, GC_SHAPE_SAMPLE_SIZE / 2);
        gc_explain("%s is not a text file of keys", name);
        gc_shape_explain(GC_EXPECT_KEYS, bytes + from, size - from);
        return GC_ERR_FORMAT;
    }
    size = gc_age_text_tidy(bytes, size);
    bool one_line = !strchr(bytes, '\n');
    text.has_prose = ring->role == GC_AGE_IDENTITY && strstr(bytes, GC_PEM_BEGIN);

    for (char *entry = gc_age_text_next(&text); entry; entries++) {
        char place[GC_FAILURE_SIZE];
        snprintf(place, sizeof place, "%s, line %zu", name, text.line_number);
        gc_status status = add_entry(ring, entry, name, one_line ? name : place);

        bool skippable = status == GC_ERR_UNSUPPORTED && may_skip(ring, entry);
        entry = gc_age_text_next(&text);
        if (status != GC_OK && !(skippable && (entry || entries > 0)))
            return status;
        if (status != GC_OK && ring->user.warn)
            ring->user.warn(ring->user.context, gc_failure());
    }
    if (ring->count > count_before)
        return GC_OK;

    gc_explain("%s holds no usable key", name);
    for (size_t i = 0; i < size; i++) /* gc_age_text_next() has cut the lines apart */
        if (bytes[i] == '\0')
            bytes[i] = '\n';
    gc_shape_explain(GC_EXPECT_KEYS, bytes, size);
    return GC_ERR_FORMAT;
}

gc_status gc_age_keyring_add(struct gc_age_keyring *ring, const char *text, const char *name)
{
    size_t size = strlen(text);
    char *copy = gc_secret_alloc(size + 1);
    if (!copy)
        return gc_fail_memory();
    memcpy(copy, text, size + 1);
    gc_status status = gc_age_keyring_add_text(ring, copy, size, name);
    gc_secret_free(copy);
    return status;
}

gc_status gc_age_keyring_read(struct gc_age_keyring *ring, struct gc_source **top)
{
    const uint8_t *start;
    size_t size;

    gc_status status = gc_source_peek(*top, strlen(GC_AGE_INTRO), &start, &size);
    if (status != GC_OK)
        return status;
    if (size == strlen(GC_AGE_INTRO) && memcmp(start, GC_AGE_INTRO, size) == 0)
        return add_sealed(ring, top);

    char *bytes = gc_secret_alloc(GC_AGE_MAX_KEY_FILE_SIZE + 1);
    if (!bytes)
        return gc_fail_memory();
    status = read_rest(bytes, &size, *top);
    if (status == GC_OK)
        status = gc_age_keyring_add_text(ring, bytes, size, (*top)->name);
    gc_secret_free(bytes);
    return status;
}
