/* The files that are signed or verified, and their digests. */
#ifndef GC_SIGN_FILES_H
#define GC_SIGN_FILES_H

#include <limits.h>

#include "io/format/sshsig/sshsig.h"
#include "io/sign/signing.h"

enum { GC_SIGN_WINDOW = 16384 }; /* files in one batch: about what keeps a GPU busy */

/* What a walk found. */
struct gc_file {
    char *path;
    struct gc_id id;
    uint64_t size;
    struct timespec modified;
    mode_t mode;
    bool followed;

    bool skipped; /* it needs no digest, or has failed */
    enum gc_hash hash;
    uint8_t digest[GC_MAX_DIGEST_SIZE];
};

/* Zeroed, it is empty. */
struct gc_files {
    struct gc_file *items;
    size_t count, capacity;
};

GC_CHECKED gc_status gc_files_add(struct gc_files *files, const struct gc_walk_entry *found);
void gc_files_release(struct gc_files *files);

/* A directory's entries at every depth, other than directories, in the order of strcmp(). */
struct gc_contents {
    struct gc_files files;
    size_t prefix_size; /* what follows in a path is its name within the directory */
    struct gc_signing *run;
    struct gc_walk *walk;
};

/* What cannot be read is reported. Release the contents either way. */
GC_CHECKED gc_status gc_contents_read(struct gc_contents *contents, struct gc_signing *run,
                                      const char *directory);
void gc_contents_release(struct gc_contents *contents);

/* The entry of that name, or NULL. */
struct gc_file *gc_contents_find(const struct gc_contents *contents, const char *name);

/* "a symbolic link" or "a special file", for one that is not regular. */
const char *gc_file_kind(const struct gc_file *file);

/*
 * Sets the digest of each file that is not skipped, with its own hash. A file that cannot be read
 * is reported, and is skipped from then on.
 */
GC_CHECKED gc_status gc_files_digest(struct gc_signing *run, struct gc_file *files, size_t count);

/* Joins a directory, which may be empty, a name and a suffix. */
GC_CHECKED gc_status gc_path_join(char path[PATH_MAX], const char *directory, const char *name,
                                  const char *suffix);

bool gc_has_signature_suffix(const char *path);

/* Opens a signature or a list. Close the input either way. */
GC_CHECKED gc_status gc_open_regular(struct gc_input *input, const char *path, bool follow);

#endif
