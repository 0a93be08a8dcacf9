#include "kernels/base/status.h"

#include <errno.h>
#include <openssl/err.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char failure[GC_FAILURE_SIZE];
static _Thread_local int explained_errno;

__attribute__((format(printf, 2, 0))) static void compose(const char *cause, const char *format,
                                                          va_list arguments)
{
    int saved = errno;
    char text[GC_FAILURE_SIZE - 256]; /* the cause survives even an absurdly long name */

    vsnprintf(text, sizeof text, format, arguments);
    snprintf(failure, sizeof failure, "%s%s%.250s", text, cause ? ": " : "", cause ? cause : "");
    errno = saved;
}

void gc_explain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(NULL, format, arguments);
    va_end(arguments);
}

void gc_explain_errno(const char *format, ...)
{
    char buffer[128];
    va_list arguments;
    explained_errno = errno;
    va_start(arguments, format);
    compose(strerror_r(errno, buffer, sizeof buffer), format, arguments);
    va_end(arguments);
}

void gc_explain_libcrypto(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(ERR_reason_error_string(ERR_peek_last_error()), format, arguments);
    va_end(arguments);
    ERR_clear_error();
}

const char *gc_failure(void)
{
    return failure;
}

int gc_take_errno(void)
{
    int error = explained_errno;
    explained_errno = 0;
    return error;
}

void gc_outcome_save(struct gc_outcome *outcome, gc_status status)
{
    outcome->status = status;
    outcome->error = explained_errno;
    if (status != GC_OK)
        memcpy(outcome->text, failure, sizeof failure);
}

gc_status gc_outcome_restore(const struct gc_outcome *outcome)
{
    if (outcome->status != GC_OK) {
        explained_errno = outcome->error;
        memcpy(failure, outcome->text, sizeof failure);
    }
    return outcome->status;
}
