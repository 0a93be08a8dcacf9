#include "cmd/run/terminal.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cmd/ui/message.h"

static gc_status open_terminal(int *fd)
{
    *fd = TEMP_FAILURE_RETRY(open("/dev/tty", O_RDWR | O_CLOEXEC));
    if (*fd < 0 && isatty(STDIN_FILENO))
        *fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return *fd < 0 ? gc_fail(GC_ERR_ARGUMENT, "there is no terminal to ask on") : GC_OK;
}

gc_status gc_terminal_ask(struct gc_line *line, const char *format, ...)
{
    char text[GC_FAILURE_SIZE], prompt[4 * sizeof text];
    va_list arguments;
    int fd;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gc_escape(prompt, text);

    gc_status status = open_terminal(&fd);
    if (status != GC_OK)
        return status;
    status = gc_line_ask(line, fd, fd, prompt);
    close(fd);
    if (status != GC_OK || line->complete || (line->typing == GC_TYPE_ONE_KEY && line->length > 0))
        return status;
    if (line->length == line->limit)
        return gc_fail(GC_ERR_ARGUMENT, "the answer is longer than %zu bytes", line->limit - 1);
    return gc_fail(GC_ERR_ARGUMENT, "no answer was given");
}

gc_status gc_terminal_show(const char *before, const char *secret, const char *after)
{
    const char *const parts[] = {before, secret, after};
    int fd;

    gc_status status = open_terminal(&fd);
    if (status != GC_OK)
        return status;
    for (size_t i = 0; i < 3 && status == GC_OK; i++)
        if (TEMP_FAILURE_RETRY(write(fd, parts[i], strlen(parts[i]))) != (ssize_t)strlen(parts[i]))
            status = gc_fail_errno("cannot write to the terminal");
    close(fd);
    return status;
}
