#include "io/filter/base64/prose.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io/file/text.h"
#include "kernels/base/numbers.h"

enum { PROSE_LIMIT = GC_BASE64_WINDOW / 2 };

/* A line, less the blanks around it. */
struct line {
    const uint8_t *start, *end;
    const uint8_t *next;  /* the start of the following line */
    const uint8_t *stray; /* the first byte that is no digit, blank or final padding; or NULL */
    size_t digits, words;
    size_t spelled; /* digits that belong to plain words and numbers */
    bool encoded;   /* it has a run that only an encoder would write */
};

static size_t width(const struct line *line)
{
    return (size_t)(line->end - line->start);
}

static bool starts_with(const struct line *line, const char *prefix)
{
    return width(line) >= strlen(prefix) && memcmp(line->start, prefix, strlen(prefix)) == 0;
}

static size_t count_between(const uint8_t *text, size_t length, uint8_t first, uint8_t last)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] >= first && text[i] <= last;
    return count;
}

/* "word", "Word" or "2024". */
static bool is_spelled(const uint8_t *run, size_t length)
{
    if (length < 2 || length >= GC_BASE64_LONG_RUN)
        return false;
    return count_between(run, 1, 'A', 'Z') + count_between(run, length, 'a', 'z') == length ||
           count_between(run, length, '0', '9') == length;
}

/* Paths and hex digests are long too, but two digits in five of base64 are capitals. */
static bool is_encoded(const uint8_t *run, size_t length)
{
    return length >= GC_BASE64_LONG_RUN && count_between(run, length, 'A', 'Z') >= 5;
}

static void measure(struct line *line)
{
    const uint8_t *padding = line->end;
    while (padding > line->start && padding[-1] == '=' && line->end - padding < 2)
        padding--;

    for (const uint8_t *at = line->start; at < line->end;) {
        size_t run = gc_base64_span(at, (size_t)(line->end - at));
        bool blank = gc_base64_is_space(*at);

        line->words += !blank && (at == line->start || gc_base64_is_space(at[-1]));
        line->digits += run;
        line->spelled += is_spelled(at, run) ? run : 0;
        line->encoded |= is_encoded(at, run);
        if (!line->stray && run == 0 && !blank && (at < padding || line->digits == 0))
            line->stray = at;
        at += gc_max(run, 1);
    }
}

/* A line ends in LF, CRLF or CR, or where the text does. */
static struct line read_line(const uint8_t *text, const uint8_t *limit)
{
    struct line line = {.start = text, .end = text};

    while (line.end < limit && *line.end != '\n' && *line.end != '\r')
        line.end++;
    line.next = line.end;
    line.next += line.next < limit && *line.next == '\r';
    line.next += line.next < limit && *line.next == '\n';

    while (line.start < line.end && gc_base64_is_space(*line.start))
        line.start++;
    while (line.start < line.end && gc_base64_is_space(line.end[-1]))
        line.end--;
    measure(&line);
    return line;
}

static struct line line_ahead(const struct gc_base64_reader *reader, size_t from)
{
    return read_line(reader->text + from,
                     reader->text + gc_min(reader->length, GC_BASE64_LOOKAHEAD));
}

static bool reads_as_words(const struct line *line)
{
    return 2 * line->spelled > line->digits && line->end[-1] != '=';
}

size_t gc_base64_count_words(const struct gc_base64_reader *reader)
{
    struct line line = line_ahead(reader, 0);
    return line.digits >= 4 && reads_as_words(&line) ? line.words : 0;
}

bool gc_base64_is_stray_dash(const struct gc_base64_reader *reader)
{
    struct line rest = line_ahead(reader, 1);

    if (rest.words != 1 || rest.start != reader->text + 1 || *rest.start == '-')
        return false;
    bool url_safe = !rest.stray || *rest.stray == '-' || *rest.stray == '_';
    return rest.encoded ||
           (url_safe && (rest.end[-1] == '=' || (rest.digits > 3 && !reads_as_words(&rest))));
}

static uint64_t offset_of(const struct gc_base64_reader *reader, const uint8_t *at)
{
    return reader->offset + (uint64_t)(at - reader->text);
}

gc_status gc_base64_fail(const struct gc_base64_reader *reader, uint64_t offset, const char *what)
{
    return gc_fail(GC_ERR_FORMAT, "%s: bad base64 at offset %" PRIu64 ": %s", reader->source.name,
                   offset, what);
}

gc_status gc_base64_fail_stray(const struct gc_base64_reader *reader, const uint8_t *at)
{
    char what[32];
    snprintf(what, sizeof what,
             *at > ' ' && *at <= '~' ? "unexpected '%c'" : "unexpected byte 0x%02x", *at);
    return gc_base64_fail(reader, offset_of(reader, at), what);
}

gc_status gc_base64_fail_ambiguous(const struct gc_base64_reader *reader, const uint8_t *at)
{
    return gc_base64_fail(reader, offset_of(reader, at),
                          "this line could be text or data; remove it if it is text");
}

/* What is known of the lines skipped so far. */
struct prose {
    struct line first, last; /* blank lines aside */
    struct line doubtful;    /* the first that looks encoded; `start` is NULL if there is none */
    bool in_headers, doubt_in_headers;
};

/* "Name: value", as in mail and PEM. */
static bool is_header(const struct line *line)
{
    const uint8_t *at = line->start;
    while (at < line->end && (gc_base64_is_digit(*at) || *at == '-'))
        at++;
    return line->end - at > 2 && memcmp(at, ": ", 2) == 0;
}

/* A comment, or a line that `enc -a -p` prints above its data. No damage makes either of data. */
static bool is_surely_prose(const struct line *line)
{
    if (!starts_with(line, "key=") && !starts_with(line, "iv ="))
        return starts_with(line, "# ");
    const uint8_t *hex = line->start + strlen("key=");
    size_t length = (size_t)(line->end - hex);
    return count_between(hex, length, '0', '9') + count_between(hex, length, 'A', 'F') == length;
}

/* Headers have identifiers in them, and a BEGIN line says that the data is still to come. */
static void note_skipped(struct prose *prose, const struct line *line)
{
    if (starts_with(line, "-----BEGIN") || (line->words == 0 && prose->doubt_in_headers))
        prose->doubtful = (struct line){0};
    prose->in_headers = line->words > 0 && (prose->in_headers || is_header(line));
    if (line->words == 0)
        return;

    if (line->encoded && !prose->doubtful.start && !is_surely_prose(line)) {
        prose->doubtful = *line;
        prose->doubt_in_headers = prose->in_headers;
    }
    if (!prose->first.start)
        prose->first = *line;
    prose->last = *line;
}

static struct line line_after(const struct line *line, const uint8_t *limit)
{
    struct line next = read_line(line->next, limit);
    while (next.words == 0 && next.next < limit)
        next = read_line(next.next, limit);
    return next;
}

/* "README" or "DB BACKUP v2", above a line of real base64. */
static bool is_title(const struct line *line, const struct line *next)
{
    bool capitals =
        line->digits > 4 && count_between(line->start, width(line), 'A', 'Z') == line->digits;
    return !line->encoded && next->encoded && (capitals || line->words > next->words);
}

/* Whether the line leaves no doubt that something else is to follow. */
static bool introduces(const struct line *line)
{
    return line->end[-1] == ':' || starts_with(line, "-----BEGIN") || is_surely_prose(line);
}

static bool is_data(const struct line *line, const struct prose *prose, const uint8_t *limit)
{
    if (line->words == 0 || line->stray)
        return false;
    struct line next = line_after(line, limit);
    if (!reads_as_words(line))
        return !is_title(line, &next);
    if (line->words > 1)
        return false;

    /* A single word. An encoder writes no line wider than its first. */
    if (next.words == 0)
        return !prose->first.start || (width(line) % 4 == 0 && introduces(&prose->last));
    return starts_with(&next, "-----END") ||
           (next.words == 1 && !next.stray && width(&next) <= width(line));
}

/* Whether `line`, which comes just before the data, might be the data's own first line. */
static bool resembles(const struct line *line, const struct line *data)
{
    if (line->words > 0 && !line->stray)
        return line->words == data->words || !reads_as_words(line);
    if (line->words != data->words || is_surely_prose(line))
        return false;
    if (line->stray == line->end - 1 && reads_as_words(line)) /* "Hello," */
        return false;
    return width(line) + 1 >= width(data) && 2 * line->digits >= width(line);
}

/* Moves to the line, so that the table of shapes sees it. */
static gc_status fail_line(struct gc_base64_reader *reader, const struct line *line)
{
    gc_base64_skip(reader, (size_t)(line->start - reader->text));
    if (!line->stray)
        return gc_base64_fail_ambiguous(reader, line->start);
    gc_status status = gc_base64_fail_stray(reader, line->stray);
    return gc_fail(status, "%s, in a line too much like data to be skipped", gc_failure());
}

static gc_status fail_no_data(struct gc_base64_reader *reader, const struct prose *prose)
{
    if (prose->doubtful.start)
        return fail_line(reader, &prose->doubtful);
    const uint8_t *at = prose->first.stray ? prose->first.stray : prose->first.start;
    return gc_base64_fail(reader, offset_of(reader, at),
                          reader->length > PROSE_LIMIT ? "no line in the first 64 KiB is base64"
                                                       : "no line is base64");
}

/* Text in any character set may be skipped, but binary data may not. */
static gc_status check_text(const struct gc_base64_reader *reader, const struct line *line)
{
    for (const uint8_t *at = line->start; at < line->end; at++)
        if (*at < ' ' && *at != '\033' && !gc_base64_is_space(*at))
            return gc_base64_fail_stray(reader, at);
    return GC_OK;
}

static gc_status find_data(struct gc_base64_reader *reader)
{
    const uint8_t *limit = reader->text + reader->length;
    const uint8_t *last_start = reader->text + gc_min(reader->length, PROSE_LIMIT + 1);
    struct prose prose = {0};
    struct line line = {.next = reader->text};

    while (line.next < last_start) {
        line = read_line(line.next, limit);
        if (is_data(&line, &prose, limit)) {
            if (prose.doubtful.start)
                return fail_line(reader, &prose.doubtful);
            if (resembles(&prose.last, &line))
                return fail_line(reader, &prose.last);
            gc_base64_skip(reader, (size_t)(line.start - reader->text));
            return GC_OK;
        }

        gc_status status = check_text(reader, &line);
        if (status != GC_OK)
            return status;
        note_skipped(&prose, &line);
        if (starts_with(&line, "-----END"))
            break;
    }
    if (prose.first.start)
        return fail_no_data(reader, &prose);
    gc_base64_skip(reader, (size_t)(line.next - reader->text));
    return GC_OK;
}

gc_status gc_base64_skip_prose(struct gc_base64_reader *reader)
{
    gc_status status = gc_base64_need(reader, GC_BASE64_LOOKAHEAD);
    if (status != GC_OK)
        return status;
    gc_base64_skip(reader, gc_mark_size(reader->text, reader->length));

    /* The usual input has no prose, and need not wait for a pipe to fill the window. */
    if (is_encoded(reader->text, gc_base64_span(reader->text, gc_min(reader->length, 64))))
        return GC_OK;
    status = gc_base64_need(reader, GC_BASE64_WINDOW);
    return status == GC_OK ? find_data(reader) : status;
}
