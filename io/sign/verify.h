/* Verifies what sign.h makes, and what ssh-keygen and sha256sum make in its place. */
#ifndef GC_VERIFY_H
#define GC_VERIFY_H

#include "io/format/sshsig/signers.h"
#include "io/sign/signing.h"

/* A path that is as it was signed. */
struct gc_verdict {
    const char *path;
    const char *who; /* as in struct gc_allowed_signer */
    char key[GC_KEY_NAME_SIZE];
    size_t listed, excluded; /* of a directory: the files that were compared, and the others */
};

struct gc_verify {
    struct gc_signing run;
    struct gc_signers signers;
    time_t now;
    void (*good)(const struct gc_verify *verify, const struct gc_verdict *verdict);
};

/* The steps of struct gc_signing. */
GC_CHECKED gc_status gc_verify_files(struct gc_signing *run, struct gc_file *files, size_t count);
GC_CHECKED gc_status gc_verify_directory(struct gc_signing *run, const char *path);

#endif
