#include "cmd/run/gcm_key.h"

#include <string.h>

#include "cmd/run/run.h"
#include "cmd/ui/advice.h"
#include "cmd/ui/message.h"
#include "io/format/gcm/key_file.h"

#define ROLE "the GCM key file"

const struct gc_option gc_gcm_flags[] = {
    {"gcm-key", "FILE", "Use chunked AES-GCM with the key in FILE, which may itself be sealed",
     GC_FILE(struct gc_gcm_options, key_file)},
    {"context", "TEXT", "Bind the file to TEXT, which is not stored and is needed to open it",
     GC_TEXT(struct gc_gcm_options, context)},
    {0},
};

gc_status gc_gcm_begin_run(struct gc_run *run, const struct gc_gcm_options *gcm,
                           enum gc_direction direction)
{
    const struct gc_cipher *cipher;

    if (gcm->context && !gcm->key_file)
        return gc_fail(GC_ERR_ARGUMENT, "-context needs -gcm-key");
    gc_status status = gc_cipher_of_aead(&cipher, gcm->key_file ? &gc_aead_gcm_256 : &gc_aead_age);
    return status == GC_OK ? gc_run_begin(run, cipher, direction) : status;
}

static gc_status load_key(struct gc_gcm_options *gcm, struct gc_run *run,
                          const struct gc_identities *identities)
{
    struct gc_input input = {0};

    gc_status status = gc_run_check_stdin(run, gcm->key_file, ROLE);
    if (status == GC_OK)
        status = gc_input_open_discreetly(&input, gcm->key_file);
    if (status == GC_OK)
        status = gc_run_guard_inode(run, &input.stat, ROLE);
    if (status == GC_OK)
        status = gc_gcm_key_read(&gcm->key, &input.source, &identities->params);
    if (status == GC_ERR_NO_KEY && identities->files.count == 0 && !run->password)
        gc_hint("name the private key that opens " ROLE " with -i");
    gc_input_close(&input);
    return status;
}

static void advise(void *context, struct gc_conversion *conversion, const char *path,
                   gc_status status)
{
    (void)context;
    gc_advise_opening_gcm(conversion, path, status);
}

gc_status gc_gcm_apply(struct gc_request *request, struct gc_run *run, struct gc_gcm_options *gcm,
                       const struct gc_identities *identities)
{
    gc_status status = load_key(gcm, run, identities);

    gcm->params =
        (struct gc_gcm_params){gcm->key, gcm->context, gcm->context ? strlen(gcm->context) : 0};
    request->format = &gc_gcm_format;
    request->params = &gcm->params;
    if (request->direction == GC_DECRYPT)
        run->advise = advise;
    return status;
}
