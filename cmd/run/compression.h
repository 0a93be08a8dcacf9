/* The flags that ask for zstd. */
#ifndef GC_COMPRESSION_H
#define GC_COMPRESSION_H

#include "cmd/run/flags.h"
#include "io/convert/convert.h"

struct gc_compression_options {
    bool is_wanted;
    struct gc_number level;
    struct gc_compression settings; /* the request points here */
};

/* Each over a struct gc_compression_options. */
extern const struct gc_option gc_zstd_flags[];  /* -z */
extern const struct gc_option gc_level_flags[]; /* -level */

/* Makes the request a compressed one, if that is wanted. */
GC_CHECKED gc_status gc_compression_apply(struct gc_request *request,
                                          struct gc_compression_options *compression,
                                          const struct gc_run_options *options);

/* The line of -v that says what has made the frames. */
void gc_compression_report(const struct gc_compression *compression, struct gc_engine *engine);

/* Rows for a command whose settings, S, have these options as `compression`. */
/* clang-format off */
#define GC_COMPRESSION_GROUPS(S) \
    {"Compression", gc_zstd_flags, offsetof(S, compression)}, \
    {"Compression", gc_level_flags, offsetof(S, compression)}
/* clang-format on */

#endif
