#include "io/format/age/keyring.h"

#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "io/file/text.h"
#include "io/filter/armor.h"
#include "io/filter/shape.h"
#include "io/format/age/key_text.h"
#include "io/format/age/plugin_key.h"
#include "io/format/age/sealed_key.h"
#include "io/keys/ssh.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

/* Identities under a passphrase: an age file that holds a key file, or a PEM block. */
struct locked {
    struct locked *next;
    char *name;
    struct gc_age_header header; /* zeroed for PEM */
    char *bytes;                 /* the chunks, or the block */
    size_t size;
    struct gc_age_key *public_half; /* of an OpenSSH key, or NULL */

    struct gc_age_keyring *inside; /* set by the one attempt to unlock it */
    struct gc_outcome attempt;
};

struct gc_age_keyring {
    enum gc_age_role role;
    struct gc_age_user user;
    struct gc_age_key *keys, **keys_end;
    struct locked *locked, **locked_end;
    size_t count;    /* of keys and locked entries */
    bool incomplete; /* a key was unusable */

    /* The outermost keyring's serves all. Its lock also covers unlocking, which may prompt. */
    struct gc_age_plugin_host own_host, *host;
};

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
    for (struct locked *locked = ring->locked, *next; locked; locked = next) {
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

static struct locked *add_locked(struct gc_age_keyring *ring, const char *name)
{
    struct locked *locked = *ring->locked_end = calloc(1, sizeof *locked);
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
    struct locked *locked = status == GC_OK ? add_locked(ring, name) : NULL;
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

/* Takes over a key, with the status of its making. */
static gc_status keep(struct gc_age_keyring *ring, struct gc_age_key *key, gc_status status)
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

static gc_status add_key(struct gc_age_keyring *ring, char *entry,
                         const struct gc_age_key *passphrase)
{
    struct gc_age_key *key;
    gc_status status = ring->role == GC_AGE_RECIPIENT
                           ? gc_age_parse_recipient(&key, entry)
                           : gc_age_parse_identity(&key, entry, passphrase);
    return keep(ring, key, status);
}

gc_status gc_age_keyring_add_plugin(struct gc_age_keyring *ring, const char *name)
{
    struct gc_age_key *key;
    gc_status status = gc_age_key_from_plugin_name(&key, name);
    return keep(ring, key, status);
}

static gc_status add_locked_pem(struct gc_age_keyring *ring, const char *entry, const char *name)
{
    struct locked *locked = add_locked(ring, name);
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
        status = add_key(ring, entry, NULL);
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

/* `bytes` has room for a NUL. */
static gc_status add_text(struct gc_age_keyring *ring, char *bytes, size_t size, const char *name)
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
    gc_status status = add_text(ring, copy, size, name);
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
        status = add_text(ring, bytes, size, (*top)->name);
    gc_secret_free(bytes);
    return status;
}

static gc_status unlock_sealed(struct locked *locked, const struct gc_age_key *passphrase)
{
    struct gc_job job = {.last = true, .in = (uint8_t *)locked->bytes, .in_size = locked->size};

    job.out = gc_secret_alloc(locked->size + 1);
    if (!job.out)
        return gc_fail_memory();
    gc_status status = gc_age_open(&job.key, &locked->header, passphrase);
    if (status == GC_OK)
        status = gc_age_decrypt_key_file(&job, locked->name);
    gc_key_destroy(job.key);
    if (status == GC_OK)
        status = add_text(locked->inside, (char *)job.out, job.out_size, locked->name);
    gc_secret_free(job.out);
    return status;
}

static gc_status unlock_pem(struct locked *locked, const struct gc_age_key *passphrase)
{
    gc_status status = add_key(locked->inside, locked->bytes, passphrase);
    return status == GC_OK ? GC_OK : gc_fail(status, "%s: %s", locked->name, gc_failure());
}

static gc_status unlock(struct locked *locked, const struct gc_age_keyring *outermost)
{
    struct gc_age_user user = outermost->user;
    struct gc_age_key *passphrase = NULL;

    gc_status status = gc_age_keyring_create(&locked->inside, GC_AGE_IDENTITY, user);
    if (status == GC_OK)
        locked->inside->host = outermost->host;
    if (status == GC_OK && !user.ask)
        status = gc_fail(GC_ERR_NO_KEY, "%s needs a passphrase", locked->name);
    if (status == GC_OK)
        status = user.ask(user.context, locked->name, &passphrase);
    if (status == GC_OK)
        status = (locked->header.text ? unlock_sealed : unlock_pem)(locked, passphrase);
    gc_age_keys_free(passphrase);
    return status;
}

static gc_status unlock_once(struct locked *locked, struct gc_age_keyring *outermost)
{
    pthread_mutex_lock(&outermost->host->lock);
    if (!locked->inside)
        gc_outcome_save(&locked->attempt, unlock(locked, outermost));
    gc_status status = gc_outcome_restore(&locked->attempt);
    pthread_mutex_unlock(&outermost->host->lock);
    return status;
}

struct walk {
    struct gc_age_keyring *outermost;
    gc_age_visitor *visit;
    void *context;
    const struct gc_age_header *header; /* if set, what cannot open it stays locked */
    bool done;
    const struct gc_outcome *failure; /* the first unlocking that failed */
};

/* Whether unlocking could yield a key for this header. An SSH stanza starts with its key's tag. */
static bool may_open(const struct locked *locked, const struct gc_age_header *header)
{
    const struct gc_age_key *key = locked->public_half;

    if (!key) /* a sealed identity file may hold a plugin's identity */
        return locked->header.text || gc_age_has_known_stanza(header);
    for (size_t i = 0; i < header->stanza_count; i++) {
        const struct gc_age_stanza *stanza = &header->stanzas[i];
        if (strcmp(stanza->type, key->scheme->type) == 0 && stanza->argument_count > 0 &&
            strcmp(stanza->arguments[0], key->tag) == 0)
            return true;
    }
    return false;
}

static gc_status visit_all(struct walk *walk, const struct gc_age_keyring *ring)
{
    gc_status status = walk->visit(walk->context, ring->keys, &walk->done);

    for (struct locked *locked = ring->locked; locked && status == GC_OK && !walk->done;
         locked = locked->next) {
        if (walk->header && !may_open(locked, walk->header))
            continue;
        status = unlock_once(locked, walk->outermost);
        if (status == GC_OK) {
            status = visit_all(walk, locked->inside);
        } else if (status != GC_ERR_MEMORY) {
            walk->failure = walk->failure ? walk->failure : &locked->attempt;
            status = GC_OK;
        }
    }
    return status;
}

gc_status gc_age_keyring_walk_for(struct gc_age_keyring *ring, const struct gc_age_header *header,
                                  gc_age_visitor *visit, void *context)
{
    struct walk walk = {.outermost = ring, .visit = visit, .context = context, .header = header};
    gc_status status = visit_all(&walk, ring);

    return status == GC_OK && !walk.done && walk.failure ? gc_outcome_restore(walk.failure)
                                                         : status;
}

gc_status gc_age_keyring_walk(struct gc_age_keyring *ring, gc_age_visitor *visit, void *context)
{
    return gc_age_keyring_walk_for(ring, NULL, visit, context);
}

/* From its text, so that a key which is too weak to seal to is refused as -r would refuse it. */
static gc_status add_recipient_of(struct gc_age_keyring *ring, const struct gc_age_key *identity)
{
    if (identity->plugin) {
        struct gc_age_key *key;
        gc_status status = gc_age_plugin_key_copy(&key, identity);
        return keep(ring, key, status);
    }
    char *text = strdup(identity->recipient);
    gc_status status = text ? add_key(ring, text, NULL) : gc_fail_memory();
    free(text);
    return status;
}

static gc_status add_recipients_of(struct gc_age_keyring *ring, const struct gc_age_keyring *from,
                                   struct gc_age_keyring *outermost)
{
    gc_status status = GC_OK;

    if (from->incomplete)
        return gc_fail(GC_ERR_UNSUPPORTED, "an identity that was skipped could not open the file");
    for (const struct gc_age_key *key = from->keys; key && status == GC_OK; key = key->next)
        status = add_recipient_of(ring, key);
    for (struct locked *locked = from->locked; locked && status == GC_OK; locked = locked->next) {
        if (locked->public_half)
            status = add_recipient_of(ring, locked->public_half);
        else if ((status = unlock_once(locked, outermost)) == GC_OK)
            status = add_recipients_of(ring, locked->inside, outermost);
    }
    return status;
}

gc_status gc_age_keyring_add_recipients_of(struct gc_age_keyring *ring,
                                           struct gc_age_keyring *identities)
{
    if (identities->count == 0)
        return gc_fail(GC_ERR_ARGUMENT, "there is no identity to seal to");
    return add_recipients_of(ring, identities, identities);
}

struct search {
    uint8_t *file_key;
    const struct gc_age_header *header;
    gc_status status;
};

static gc_status try_keys(void *context, const struct gc_age_key *keys, bool *done)
{
    struct search *search = context;

    search->status = gc_age_find_file_key(search->file_key, search->header, keys);
    *done = search->status != GC_ERR_NO_KEY;
    return GC_OK;
}

gc_status gc_age_keyring_open(struct gc_key **payload_key, const struct gc_age_header *header,
                              struct gc_age_keyring *ring)
{
    uint8_t file_key[GC_AGE_FILE_KEY_SIZE];
    struct search search = {.file_key = file_key, .header = header};

    gc_status status = gc_age_keyring_walk_for(ring, header, try_keys, &search);
    if (status == GC_OK)
        status = search.status;
    if (status == GC_OK)
        status = gc_age_payload_key(payload_key, header, file_key);
    gc_wipe(file_key, sizeof file_key);
    return status;
}
