/*
 * How every layer reports failure. The status tells a caller what kind it was; the text, which is
 * kept for each thread like errno, tells the user. Only cmd/ prints it, and it holds no secret.
 */
#ifndef GC_STATUS_H
#define GC_STATUS_H

#include <errno.h>
#include <stdbool.h>

typedef enum {
    GC_OK,
    GC_ERR_ARGUMENT,    /* a name, number or combination that makes no sense */
    GC_ERR_UNSUPPORTED, /* it makes sense, but this back end, pipeline or file cannot do it */
    GC_ERR_UNAVAILABLE, /* no such driver or device here */
    GC_ERR_DEVICE,      /* a device failed */
    GC_ERR_MEMORY,
    GC_ERR_SYSTEM,   /* a system call failed */
    GC_ERR_NO_SPACE, /* ... because the file system is full, over quota or read-only */
    GC_ERR_LIBCRYPTO,
    GC_ERR_FORMAT,  /* damaged or foreign input */
    GC_ERR_LENGTH,  /* not a whole number of blocks */
    GC_ERR_PADDING, /* the last block's padding is wrong */
    GC_ERR_AUTH,    /* a tag or MAC is wrong */
    GC_ERR_NO_KEY,  /* none of the keys given fits */
} gc_status;

#define GC_CHECKED __attribute__((warn_unused_result))
#define GC_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Each sets this thread's text and yields a status: `return gc_fail(GC_ERR_FORMAT, "...");` */
#define gc_fail(status, ...) (gc_explain(__VA_ARGS__), (status))
#define gc_fail_errno(...) (gc_explain_errno(__VA_ARGS__), gc_status_of_errno())
#define gc_fail_libcrypto(...) (gc_explain_libcrypto(__VA_ARGS__), GC_ERR_LIBCRYPTO)
#define gc_fail_memory() gc_fail(GC_ERR_MEMORY, "out of memory")

static inline gc_status gc_status_of_errno(void)
{
    return errno == ENOSPC || errno == EDQUOT || errno == EROFS ? GC_ERR_NO_SPACE : GC_ERR_SYSTEM;
}

/* An argument may be gc_failure() itself, to put context around an earlier text. Keeps errno. */
void gc_explain(const char *format, ...) GC_PRINTF(1);
/* The same, followed by ": " and the text of errno, or of libcrypto's last error. */
void gc_explain_errno(const char *format, ...) GC_PRINTF(1);
void gc_explain_libcrypto(const char *format, ...) GC_PRINTF(1);

/* The text of this thread's last failure: one line, but for what a file name may bring in. */
const char *gc_failure(void);

/* The errno that this thread last explained, or 0 if none since the previous call. */
int gc_take_errno(void);

enum { GC_FAILURE_SIZE = 4608 }; /* a path and a sentence */

/* Carries a failure to another thread, or past clean-up that may fail too. Zeroed, it is GC_OK. */
struct gc_outcome {
    gc_status status;
    int error;
    char text[GC_FAILURE_SIZE];
};
void gc_outcome_save(struct gc_outcome *outcome, gc_status status);
GC_CHECKED gc_status gc_outcome_restore(const struct gc_outcome *outcome);

#endif
