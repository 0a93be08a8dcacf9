#include "cmd/ui/shell_line.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cmd/ui/message.h"

void gc_shell_add(struct gc_shell_line *line, const char *format, ...)
{
    size_t used = strlen(line->text);
    char words[sizeof line->text];
    va_list arguments;

    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    if (length >= sizeof words || used + 1 + length >= sizeof line->text)
        return;
    line->text[used] = ' ';
    memcpy(line->text + used + 1, words, length + 1);
}

void gc_shell_add_quoted(struct gc_shell_line *line, const char *word)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,/:@";
    char quoted[4 * sizeof line->text + 4], *end = quoted;

    if (strlen(word) >= sizeof line->text)
        return;
    if (*word && word[strspn(word, plain)] == '\0') {
        gc_shell_add(line, "%s", word);
        return;
    }

    /* Inside $'...', a shell undoes the very escapes that printing the line will add. */
    bool escapes = !gc_is_printable(word);
    end = stpcpy(end, escapes ? "$'" : "'");
    for (; *word; word++) {
        if (escapes && (*word == '\'' || *word == '\\'))
            *end++ = '\\';
        else if (*word == '\'')
            end = stpcpy(end, "'\\'");
        *end++ = *word;
    }
    memcpy(end, "'", 2);
    gc_shell_add(line, "%s", quoted);
}
