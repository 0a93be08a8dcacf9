#include "io/format/sshsig/sums.h"

#include <openssl/crypto.h>
#include <stdlib.h>

#include "io/file/text.h"
#include "io/format/sshsig/sshsig.h"

#define BLANKS " \t"
#define TAG "SHA256"

/* A name with one of the first is written with a backslash and the matching one of the second. */
static const char specials[] = "\\\n\r", escapes[] = "\\nr";

enum { DIGITS = 2 * GC_SUM_SIZE };

/* What stands between a checksum and its name. The first line without a tag decides for all. */
enum separator { UNDECIDED, BLANK, BLANK_AND_MODE };

bool gc_sums_is_own_name(const char *name)
{
    return strcmp(name, GC_SUMS_NAME) == 0 || strcmp(name, GC_SUMS_NAME GC_SSHSIG_SUFFIX) == 0;
}

void gc_sums_print(FILE *list, const char *name, const uint8_t digest[GC_SUM_SIZE])
{
    if (strpbrk(name, specials))
        fputc('\\', list);
    for (size_t i = 0; i < GC_SUM_SIZE; i++)
        fprintf(list, "%02x", digest[i]);
    fputs(strcmp(name, "-") == 0 ? "  ./" : "  ", list); /* "-" would mean standard input */
    for (; *name; name++) {
        const char *special = strchr(specials, *name);
        if (special)
            fputc('\\', list);
        fputc(special ? escapes[special - specials] : *name, list);
    }
    fputc('\n', list);
}

static bool unescape(char *name)
{
    char *out = name;

    for (; *name; name++) {
        if (*name != '\\') {
            *out++ = *name;
            continue;
        }
        const char *escape = *++name ? strchr(escapes, *name) : NULL;
        if (!escape)
            return false;
        *out++ = specials[escape - escapes];
    }
    *out = '\0';
    return true;
}

static bool decode(uint8_t digest[GC_SUM_SIZE], const char *digits)
{
    if (strspn(digits, "0123456789abcdefABCDEF") != DIGITS)
        return false;
    for (size_t i = 0; i < GC_SUM_SIZE; i++, digits += 2)
        digest[i] = (uint8_t)(OPENSSL_hexchar2int((unsigned char)digits[0]) << 4 |
                              OPENSSL_hexchar2int((unsigned char)digits[1]));
    return true;
}

/* " (NAME) = DIGITS". Returns the name, or NULL. */
static char *split_tagged(uint8_t digest[GC_SUM_SIZE], char *text)
{
    char *open = text + (*text == ' '), *close = strrchr(text, ')');

    if (*open != '(' || !close)
        return NULL;
    *close++ = '\0';
    close += strspn(close, BLANKS);
    if (*close++ != '=')
        return NULL;
    close += strspn(close, BLANKS);
    return decode(digest, close) && close[DIGITS] == '\0' ? open + 1 : NULL;
}

/* "DIGITS  NAME". Returns the name, or NULL. */
static char *split_plain(uint8_t digest[GC_SUM_SIZE], char *text, enum separator *separator)
{
    if (!decode(digest, text) || strspn(text + DIGITS, BLANKS) == 0)
        return NULL;

    char *name = text + DIGITS + 1;
    bool has_mode = (*name == ' ' || *name == '*') && name[1] != '\0';
    if (*separator == UNDECIDED)
        *separator = has_mode ? BLANK_AND_MODE : BLANK;
    if (*separator == BLANK)
        return name;
    return has_mode ? name + 1 : NULL;
}

static bool parse_line(struct gc_sum *sum, char *line, enum separator *separator)
{
    line += strspn(line, BLANKS);
    bool escaped = *line == '\\';
    line += escaped;

    char *name = gc_starts_with(line, TAG) ? split_tagged(sum->digest, line + strlen(TAG))
                                           : split_plain(sum->digest, line, separator);
    if (!name || (escaped && !unescape(name)))
        return false;
    while (gc_starts_with(name, "./"))
        name += 1 + strspn(name + 1, "/");
    sum->name = name;
    return *name != '\0';
}

gc_status gc_sums_parse(struct gc_sum **sums, size_t *count, char *text, size_t size)
{
    enum separator separator = UNDECIDED;

    *count = 0;
    *sums = calloc(size / DIGITS + 1, sizeof **sums);
    if (!*sums)
        return gc_fail_memory();
    if (strlen(text) < size)
        return gc_fail(GC_ERR_FORMAT, "it holds a NUL, so it is not a list in UTF-8");

    text += gc_mark_size(text, size);
    for (size_t number = 1; text; number++) {
        char *line = strsep(&text, "\n"), *end = line + strlen(line);
        if (end > line && end[-1] == '\r')
            end[-1] = '\0';
        if (*line == '\0' || *line == '#')
            continue;
        if (!parse_line(&(*sums)[(*count)++], line, &separator))
            return gc_fail(GC_ERR_FORMAT, "line %zu is not a SHA-256 checksum and a name", number);
    }
    return *count > 0 ? GC_OK : gc_fail(GC_ERR_FORMAT, "it lists no file");
}
