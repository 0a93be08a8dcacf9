/* Visits a keyring's keys. One that is under a passphrase is unlocked when it is first needed. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "io/format/age/keyring_state.h"
#include "io/format/age/sealed_key.h"
#include "pinned/secret.h"

static gc_status unlock_sealed(struct gc_age_locked *locked, const struct gc_age_key *passphrase)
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
        status =
            gc_age_keyring_add_text(locked->inside, (char *)job.out, job.out_size, locked->name);
    gc_secret_free(job.out);
    return status;
}

static gc_status unlock_pem(struct gc_age_locked *locked, const struct gc_age_key *passphrase)
{
    gc_status status = gc_age_keyring_add_key(locked->inside, locked->bytes, passphrase);
    return status == GC_OK ? GC_OK : gc_fail(status, "%s: %s", locked->name, gc_failure());
}

static gc_status unlock(struct gc_age_locked *locked, const struct gc_age_keyring *outermost)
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

static gc_status unlock_once(struct gc_age_locked *locked, struct gc_age_keyring *outermost)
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
static bool may_open(const struct gc_age_locked *locked, const struct gc_age_header *header)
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

    for (struct gc_age_locked *locked = ring->locked; locked && status == GC_OK && !walk->done;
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
        return gc_age_keyring_keep(ring, key, status);
    }
    char *text = strdup(identity->recipient);
    gc_status status = text ? gc_age_keyring_add_key(ring, text, NULL) : gc_fail_memory();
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
    for (struct gc_age_locked *locked = from->locked; locked && status == GC_OK;
         locked = locked->next) {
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
