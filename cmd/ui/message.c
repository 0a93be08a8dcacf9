#include "cmd/ui/message.h"

#include <errno.h>
#include <openssl/asn1.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define VPRINTF(at) __attribute__((format(printf, at, 0)))

enum { TEXT_SIZE = GC_FAILURE_SIZE + 256, LINE_SIZE = 4 * TEXT_SIZE + 32 };

static _Thread_local char *hints; /* finished lines */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool transient_shown;

/* The length of the character that starts `text`, or 0 if it is invalid or steers a terminal. */
static int printable_length(const char *text)
{
    unsigned long code;
    int length = UTF8_getc((const unsigned char *)text, (int)strnlen(text, 4), &code);

    if (length <= 0 || code < 0x20 || (code >= 0x7f && code < 0xa0) || code > 0x10ffff)
        return 0;
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return reorders ? 0 : length;
}

bool gc_is_printable(const char *text)
{
    for (int length; *text; text += length)
        if ((length = printable_length(text)) == 0)
            return false;
    return true;
}

char *gc_escape(char *end, const char *text)
{
    while (*text) {
        int length = printable_length(text);
        if (length > 0)
            end = mempcpy(end, text, (size_t)length);
        else
            end += sprintf(end, "\\x%02x", (unsigned char)*text);
        text += length > 0 ? length : 1;
    }
    *end = '\0';
    return end;
}

static void compose(char line[LINE_SIZE], const char *prefix, const char *text)
{
    memcpy(gc_escape(stpcpy(line, prefix), text), "\n", 2);
}

VPRINTF(3)
static void compose_format(char line[LINE_SIZE], const char *prefix, const char *format,
                           va_list arguments)
{
    char text[TEXT_SIZE];

    vsnprintf(text, sizeof text, format, arguments);
    compose(line, prefix, text);
}

static struct iovec span(const char *text)
{
    return (struct iovec){(void *)text, strlen(text)};
}

static void emit(const char *first, const char *second, bool transient)
{
    int saved = errno;

    pthread_mutex_lock(&lock);
    struct iovec parts[] = {span(transient_shown ? "\r\033[K" : ""), span(first), span(second)};
    /* There is nowhere to report that standard error has failed. */
    if (TEMP_FAILURE_RETRY(writev(STDERR_FILENO, parts, 3)) >= 0)
        transient_shown = transient;
    pthread_mutex_unlock(&lock);
    errno = saved;
}

void gc_hint(const char *format, ...)
{
    char line[LINE_SIZE], *longer;
    va_list arguments;

    va_start(arguments, format);
    compose_format(line, "gpucrypt: hint: ", format, arguments);
    va_end(arguments);
    if (asprintf(&longer, "%s%s", hints ? hints : "", line) < 0)
        return;
    free(hints);
    hints = longer;
}

void gc_report_failure(void)
{
    char line[LINE_SIZE];

    compose(line, "gpucrypt: error: ", gc_failure());
    emit(line, hints ? hints : "", false);
    free(hints);
    hints = NULL;
}

VPRINTF(2) static void say(const char *prefix, const char *format, va_list arguments)
{
    char line[LINE_SIZE];

    compose_format(line, prefix, format, arguments);
    emit(line, "", false);
}

void gc_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("gpucrypt: warning: ", format, arguments);
    va_end(arguments);
}

void gc_warn_of_failure(void)
{
    gc_warn("%s", gc_failure());
}

void gc_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
}

void gc_print(const char *format, ...)
{
    char line[LINE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    compose_format(line, "", format, arguments);
    va_end(arguments);
    fputs(line, stdout);
}

void gc_print_escaped(const char *text)
{
    for (int length; *text; text += length > 0 ? length : 1)
        if ((length = printable_length(text)) > 0)
            printf("%.*s", length, text);
        else
            printf("\\x%02x", (unsigned char)*text);
}

void gc_show_transient(const char *text)
{
    emit(text, "", *text != '\0');
}

gc_status gc_flush_stdout(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return gc_fail_errno("error writing standard output");
    return GC_OK;
}
