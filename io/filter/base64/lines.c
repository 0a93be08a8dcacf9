#include "io/filter/base64/lines.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io/file/text.h"
#include "kernels/base/numbers.h"

enum { PREAMBLE_LIMIT = GC_BASE64_WINDOW / 2 };

/* A line, less the blanks around it. */
struct line {
    const uint8_t *start, *end;
    const uint8_t *next;  /* the start of the following line */
    const uint8_t *stray; /* the first byte that is no digit, blank or final padding; or NULL */
    size_t digits, capitals, words;
    size_t first_run, full_runs; /* the first run of digits, and how many are just as long */
    bool encoded;                /* it has a long run with capitals, unlike a path or a hash */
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

/* Two digits in five of base64 are capitals. */
static bool is_encoded(const uint8_t *run, size_t length)
{
    return length >= GC_BASE64_LONG_RUN && count_between(run, length, 'A', 'Z') >= 5;
}

static void measure(struct line *line)
{
    const uint8_t *padding = line->end;
    while (padding > line->start && padding[-1] == '=' && line->end - padding < 2)
        padding--;

    line->first_run = gc_base64_span(line->start, width(line));
    line->capitals = count_between(line->start, width(line), 'A', 'Z');
    for (const uint8_t *at = line->start; at < line->end;) {
        size_t run = gc_base64_span(at, (size_t)(line->end - at));
        bool blank = gc_base64_is_space(*at);

        line->words += !blank && (at == line->start || gc_base64_is_space(at[-1]));
        line->digits += run;
        line->full_runs += run == line->first_run && at + run < padding;
        line->encoded |= is_encoded(at, run);
        if (!line->stray && run == 0 && !blank && at < padding)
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

static bool is_padded(const struct line *line)
{
    return line->words > 0 && line->end[-1] == '=';
}

/* At most one capital to a word, as in "John" or "Kind regards". */
static bool could_be_words(const struct line *line)
{
    if (line->words == 0 || is_padded(line))
        return false;
    if (line->words > 1)
        return line->capitals <= line->words;
    return 1 + count_between(line->start + 1, width(line) - 1, 'a', 'z') >= line->digits;
}

/* Only digits: in one piece, or after a long run, or in groups of equal width. */
static bool is_base64(const struct line *line)
{
    enum { MANY_GROUPS = 8 };
    bool grouped =
        line->full_runs + 1 >= line->words && (line->words > MANY_GROUPS || !could_be_words(line));

    return line->words > 0 && !line->stray &&
           (line->words == 1 || line->first_run >= GC_BASE64_LONG_RUN || grouped);
}

size_t gc_base64_count_words(const struct gc_base64_reader *reader)
{
    struct line line = line_ahead(reader, 0);
    bool words =
        line.digits >= 4 && could_be_words(&line) && (line.words == 1 || !is_base64(&line));

    return words ? line.words : 0;
}

bool gc_base64_is_stray_dash(const struct gc_base64_reader *reader)
{
    struct line rest = line_ahead(reader, 1);

    if (rest.words != 1 || rest.start != reader->text + 1 || *rest.start == '-')
        return false;
    return rest.encoded || is_padded(&rest) || (rest.digits > 3 && !could_be_words(&rest));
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

/* What is known of the lines above a place in the text. */
struct preamble {
    struct line first, last; /* blank lines aside */
    struct line encoded;     /* the first that may hold data; `start` is NULL if there is none */
    bool in_headers, encoded_in_headers;
};

/* Consecutive base64 lines, and what stands above them. */
struct candidate {
    struct preamble above;
    struct line first;
    size_t digits, widest;
};

/* "Name: value", as in mail and PEM. */
static bool is_header(const struct line *line)
{
    const uint8_t *at = line->start;
    while (at < line->end && (gc_base64_is_digit(*at) || *at == '-'))
        at++;
    return line->end - at > 2 && memcmp(at, ": ", 2) == 0;
}

/* A comment, or a line that `enc -a -p` prints above its data. */
static bool is_label(const struct line *line)
{
    if (!starts_with(line, "key=") && !starts_with(line, "iv ="))
        return starts_with(line, "# ");
    const uint8_t *hex = line->start + strlen("key=");
    size_t length = (size_t)(line->end - hex);
    return count_between(hex, length, '0', '9') + count_between(hex, length, 'A', 'F') == length;
}

/* Labels, mail headers and text above a BEGIN line may hold long identifiers that are not data. */
static void note_skipped(struct preamble *above, const struct line *line)
{
    if (starts_with(line, "-----BEGIN") || (line->words == 0 && above->encoded_in_headers))
        above->encoded = (struct line){0};
    above->in_headers = line->words > 0 && (above->in_headers || is_header(line));
    if (line->words == 0)
        return;

    if (line->encoded && !above->encoded.start && !is_label(line)) {
        above->encoded = *line;
        above->encoded_in_headers = above->in_headers;
    }
    if (!above->first.start)
        above->first = *line;
    above->last = *line;
}

/* Whether `line`, just above `data`, could be one of its lines with a character replaced. */
static bool resembles(const struct line *line, const struct line *data)
{
    if (line->words == 0 || is_label(line) || width(line) + 1 < width(data))
        return false;
    if (!line->stray)
        return !could_be_words(line) && line->digits <= data->digits;
    if (line->stray == line->end - 1 && strchr(":,.!", *line->stray))
        return false;
    return line->words == data->words && 2 * line->digits >= width(line);
}

/* A short candidate at the end of the text is data, unless it could be a signature. */
static bool stands_alone(const struct candidate *data)
{
    const struct line *last = &data->above.last;

    return !could_be_words(&data->first) || last->words == 0 || last->end[-1] == ':' ||
           starts_with(last, "-----BEGIN") || is_label(last);
}

static gc_status fail_line(struct gc_base64_reader *reader, const struct line *line)
{
    gc_base64_skip(reader, (size_t)(line->start - reader->text));
    if (!line->stray)
        return gc_base64_fail_ambiguous(reader, line->start);
    gc_status status = gc_base64_fail_stray(reader, line->stray);
    return gc_fail(status, "%s, in a line too much like data to be skipped", gc_failure());
}

static gc_status start_at(struct gc_base64_reader *reader, const struct candidate *data)
{
    if (data->above.encoded.start)
        return fail_line(reader, &data->above.encoded);
    if (resembles(&data->above.last, &data->first))
        return fail_line(reader, &data->above.last);
    if (data->widest > data->first.digits) /* a title: an encoder's first line is its widest */
        return fail_line(reader, &data->first);
    gc_base64_skip(reader, (size_t)(data->first.start - reader->text));
    return GC_OK;
}

static gc_status fail_no_data(struct gc_base64_reader *reader, const struct preamble *all)
{
    if (all->encoded.start)
        return fail_line(reader, &all->encoded);
    const uint8_t *at = all->first.stray ? all->first.stray : all->first.start;
    return gc_base64_fail(reader, offset_of(reader, at),
                          reader->length > PREAMBLE_LIMIT ? "no line in the first 64 KiB is base64"
                                                          : "no line is base64");
}

/* Text in any character set may be skipped, but binary data may not. */
static const uint8_t *find_control(const struct line *line)
{
    for (const uint8_t *at = line->start; at < line->end; at++)
        if (*at < ' ' && *at != '\033' && !gc_base64_is_space(*at))
            return at;
    return NULL;
}

static gc_status search(struct gc_base64_reader *reader)
{
    const uint8_t *limit = reader->text + reader->length;
    const uint8_t *last_start = reader->text + gc_min(reader->length, PREAMBLE_LIMIT + 1);
    struct preamble above = {0};
    struct candidate run = {0}, closed = {0}; /* `closed` is short, and a '-' line followed it */
    struct line line = {.next = reader->text};

    while (line.next < (run.first.start ? limit : last_start)) {
        line = read_line(line.next, limit);
        if (is_base64(&line)) {
            if (!run.first.start)
                run = (struct candidate){.above = above, .first = line};
            run.digits += line.digits;
            run.widest = gc_max(run.widest, line.digits);
            if (run.digits >= GC_BASE64_LONG_RUN || is_padded(&line))
                return start_at(reader, &run);
        } else if (line.words > 0) {
            bool ends = starts_with(&line, "-----END");
            if (*line.start == '-' && run.first.start && !closed.first.start &&
                (ends || !could_be_words(&run.first)))
                closed = run;
            run = (struct candidate){0};
            if (find_control(&line) && !closed.first.start)
                return gc_base64_fail_stray(reader, find_control(&line));
            last_start = ends ? line.next : last_start;
        }
        note_skipped(&above, &line);
    }
    if (closed.first.start)
        return start_at(reader, &closed);
    if (run.first.start && stands_alone(&run))
        return start_at(reader, &run);
    if (above.first.start)
        return fail_no_data(reader, &above);
    gc_base64_skip(reader, (size_t)(line.next - reader->text));
    return GC_OK;
}

gc_status gc_base64_find_data(struct gc_base64_reader *reader)
{
    gc_status status = gc_base64_need(reader, GC_BASE64_LOOKAHEAD);
    if (status != GC_OK)
        return status;
    gc_base64_skip(reader, gc_mark_size(reader->text, reader->length));

    /* The usual input starts with its data, and need not wait for a pipe to fill the window. */
    if (is_encoded(reader->text, gc_base64_span(reader->text, gc_min(reader->length, 64))))
        return GC_OK;
    status = gc_base64_need(reader, GC_BASE64_WINDOW);
    return status == GC_OK ? search(reader) : status;
}
