/*
 * Mapping a regular file that the caller opened for us, as a shell does for `>file`. Whatever ends
 * the run, the file is cut back to what was written without a gap, and its offset is left there.
 */
#ifndef GC_REDIRECT_H
#define GC_REDIRECT_H

#include <stdint.h>

#include "io/file/hooks.h"
#include "kernels/base/status.h"

/* Must not be moved between begin and end. */
struct gc_redirect {
    int fd, mappable_fd;
    _Atomic uint64_t good_end; /* all is written up to this offset; the user advances it */
    const struct gc_hooks *hooks;
    struct gc_cleanup cleanup;
};

/*
 * False unless `fd` is a regular file, at its end, not open to append, and readable by us. False on
 * FUSE too: the file is opened again to be mapped, and rclone then uploads an empty second version.
 */
bool gc_redirect_begin(struct gc_redirect *redirect, int fd, const struct gc_hooks *hooks);

/* Sets errno if it fails. */
bool gc_redirect_end(struct gc_redirect *redirect);

#endif
