/* Signs a file in FILE.sig, and a directory in a list of checksums and its signature. */
#ifndef GC_SIGN_H
#define GC_SIGN_H

#include "io/sign/signer.h"
#include "io/sign/signing.h"

struct gc_sign {
    struct gc_signing run;
    struct gc_signer signer;
    bool overwrite; /* a list that exists, and a .sig that is not an SSH signature */
};

/* The steps of struct gc_signing. */
GC_CHECKED gc_status gc_sign_files(struct gc_signing *run, struct gc_file *files, size_t count);
GC_CHECKED gc_status gc_sign_directory(struct gc_signing *run, const char *path);

#endif
