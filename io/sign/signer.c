#include "io/sign/signer.h"

#include <openssl/evp.h>
#include <string.h>

#include "io/format/age/key_text.h"
#include "io/format/sshsig/sshsig.h"
#include "pinned/secret.h"

#define KINDS "an Ed25519 or RSA key, such as ssh-keygen makes"

void gc_signer_release(struct gc_signer *signer)
{
    gc_agent_close(signer->agent);
    EVP_PKEY_free(signer->key);
    signer->agent = NULL;
    signer->key = NULL;
}

/* Follows the parser that has set the key, with that one's status. */
static gc_status admit(struct gc_signer *signer, gc_status parsed)
{
    if (parsed != GC_OK)
        return parsed == GC_ERR_ARGUMENT ? gc_fail(parsed, "it is not " KINDS) : parsed;
    signer->algorithm = EVP_PKEY_is_a(signer->key, "RSA") ? GC_RSA_SHA2_512 : GC_ED25519;
    return gc_sshsig_admit_key(&signer->blob, signer->key);
}

static gc_status load_public(struct gc_signer *signer, const char *line)
{
    gc_status status = admit(signer, gc_ssh_parse_public(&signer->key, line));
    if (status != GC_OK)
        return status;
    if (!signer->agent_socket)
        return gc_fail(GC_ERR_NO_KEY, "it is a public key, and SSH_AUTH_SOCK names no ssh-agent to "
                                      "sign for it; give the private key");
    return gc_agent_open(&signer->agent, signer->agent_socket, &signer->blob);
}

static bool is_in_agent(struct gc_signer *signer, const char *block)
{
    return signer->agent_socket && gc_ssh_parse_public_half(&signer->key, block) == GC_OK &&
           signer->key && admit(signer, GC_OK) == GC_OK &&
           gc_agent_open(&signer->agent, signer->agent_socket, &signer->blob) == GC_OK;
}

static gc_status load_private(struct gc_signer *signer, const char *block,
                              gc_passphrase_source *ask, void *context)
{
    const char *passphrase;

    gc_status status = gc_ssh_parse_private(&signer->key, block, NULL, 0);
    if (status != GC_ERR_NO_KEY)
        return admit(signer, status);
    gc_signer_release(signer);
    if (is_in_agent(signer, block))
        return GC_OK;
    gc_signer_release(signer);
    status = ask(context, &passphrase);
    if (status != GC_OK)
        return status;
    return admit(signer, gc_ssh_parse_private(&signer->key, block, passphrase, strlen(passphrase)));
}

gc_status gc_signer_load(struct gc_signer *signer, char *text, gc_passphrase_source *ask,
                         void *context)
{
    char *rewrapped;

    if (strcasestr(text, GC_AGE_IDENTITY_PREFIX))
        return gc_fail(GC_ERR_UNSUPPORTED, "an age identity cannot sign; give " KINDS);
    gc_age_text_tidy(text, strlen(text));

    struct gc_age_text lines = {.rest = text, .has_prose = strstr(text, GC_PEM_BEGIN) != NULL};
    const char *entry = gc_age_text_next(&lines);
    if (!entry)
        return gc_fail(GC_ERR_FORMAT, "it does not hold " KINDS);
    gc_status status = gc_age_text_rewrap(&rewrapped, entry);
    if (status == GC_OK && gc_age_holds_identity(entry))
        status = load_private(signer, rewrapped ? rewrapped : entry, ask, context);
    else if (status == GC_OK)
        status = load_public(signer, entry);
    gc_secret_free(rewrapped);
    return status;
}

static gc_status ask_agent(struct gc_agent *agent, struct gc_signature *items, size_t count)
{
    gc_status status = GC_OK;

    for (size_t i = 0; status == GC_OK && i < count; i++)
        if (items[i].key)
            status = gc_agent_sign(agent, &items[i]);
    return status;
}

gc_status gc_signer_sign(struct gc_signer *signer, struct gc_engine *engine,
                         struct gc_signature *items, size_t count)
{
    gc_status status = signer->agent
                           ? ask_agent(signer->agent, items, count)
                           : gc_signatures_make(engine, items, count, signer->keys_on_gpu);
    if (status != GC_OK || !(signer->agent || signer->keys_on_gpu))
        return status;

    /* A miscomputed signature is useless, and beside a right one it can give the key away. */
    status = gc_signatures_check(engine, items, count);
    for (size_t i = 0; status == GC_OK && i < count; i++)
        if (items[i].key && !items[i].valid)
            status = gc_fail(GC_ERR_DEVICE, "%s made a signature that does not verify",
                             signer->agent ? "ssh-agent" : "the device");
    return status;
}
