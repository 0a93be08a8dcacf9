#include "io/format/age/header.h"

#include <stdlib.h>
#include <string.h>

#include "io/filter/armor.h"
#include "io/filter/base64/base64.h"
#include "io/filter/shape.h"
#include "kernels/base/numbers.h"
#include "kernels/catalogue/cipher.h"

enum { FIRST_LOOK = 1024 }; /* enough for most headers */

/* Splits header->words in place. Every line of it ends in LF. */
struct parser {
    char *rest;
    size_t line_number;
    const char **free_arguments;
    uint8_t *free_body_space;
};

static char *next_line(struct parser *parser)
{
    parser->line_number++;
    return strsep(&parser->rest, "\n");
}

static bool is_word(const char *word)
{
    for (const char *c = word; *c; c++)
        if (*c < '!' || *c > '~')
            return false;
    return *word != '\0';
}

static gc_status parse_words(struct gc_age_stanza *stanza, struct parser *parser, char *words)
{
    stanza->arguments = parser->free_arguments;
    for (char *word; (word = strsep(&words, " "));) {
        if (!is_word(word))
            return gc_fail(GC_ERR_FORMAT, "a stanza has an empty or unprintable word");
        if (!stanza->type)
            stanza->type = word;
        else
            *parser->free_arguments++ = word;
    }
    stanza->argument_count = (size_t)(parser->free_arguments - stanza->arguments);
    return GC_OK;
}

/* next_line() cannot return NULL here: the loop stops at a short line, or at the MAC line. */
static gc_status parse_body(struct gc_age_stanza *stanza, struct parser *parser)
{
    size_t size;

    stanza->body = parser->free_body_space;
    do {
        const char *line = next_line(parser);
        if (*line == '-')
            return gc_fail(GC_ERR_FORMAT, "a stanza's body does not end with a short line");
        if (!gc_base64_decode(parser->free_body_space, GC_BASE64_LINE_BYTES, &size, line,
                              strlen(line), GC_BASE64_UNPADDED))
            return gc_fail(GC_ERR_FORMAT, "a stanza's body is not canonical base64 in 64 columns");
        parser->free_body_space += size;
        stanza->body_size += size;
    } while (size == GC_BASE64_LINE_BYTES);
    return GC_OK;
}

static gc_status parse_stanza(struct gc_age_stanza *stanza, struct parser *parser, char *line)
{
    *stanza = (struct gc_age_stanza){0};
    gc_status status = parse_words(stanza, parser, line + strlen("-> "));
    return status == GC_OK ? parse_body(stanza, parser) : status;
}

gc_status gc_age_stanza_parse(struct gc_age_stanza *stanza, char *text, const char **arguments,
                              uint8_t *body)
{
    struct parser parser = {.rest = text, .free_arguments = arguments, .free_body_space = body};

    return parse_stanza(stanza, &parser, next_line(&parser));
}

static gc_status parse_lines(struct gc_age_header *header, struct parser *parser)
{
    char *line;

    next_line(parser); /* the version */
    while (strncmp(line = next_line(parser), "-> ", 3) == 0) {
        if (header->stanza_count == GC_AGE_MAX_STANZAS)
            return gc_fail(GC_ERR_FORMAT, "more stanzas than the limit of %d", GC_AGE_MAX_STANZAS);
        gc_status status = parse_stanza(&header->stanzas[header->stanza_count++], parser, line);
        if (status != GC_OK)
            return status;
    }
    if (strncmp(line, "--- ", 4) != 0)
        return gc_fail(GC_ERR_FORMAT, "neither a stanza nor the MAC");
    if (!gc_age_decode(header->mac, sizeof header->mac, line + 4))
        return gc_fail(GC_ERR_FORMAT, "the MAC is not the canonical base64 of 32 bytes");
    if (header->stanza_count == 0)
        return gc_fail(GC_ERR_FORMAT, "no stanza comes before the MAC");
    header->covered_size = (size_t)(line - header->words) + strlen("---");
    return GC_OK;
}

static size_t count_byte(const char *text, size_t size, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == byte;
    return count;
}

static gc_status parse(struct gc_age_header *header, const char *text, size_t size)
{
    if (memchr(text, '\0', size))
        return gc_fail(GC_ERR_FORMAT, "%s: bad header: it holds a zero byte", header->name);

    header->text = strndup(text, size);
    header->words = strndup(text, size);
    header->bodies = malloc(size + GC_BASE64_LINE_BYTES);

    /* Each argument follows a blank, and each stanza starts a line. */
    header->arguments = calloc(count_byte(text, size, ' ') + 1, sizeof *header->arguments);
    header->stanzas = calloc(gc_min(count_byte(text, size, '\n') + 1, GC_AGE_MAX_STANZAS),
                             sizeof *header->stanzas);
    if (!header->text || !header->words || !header->bodies || !header->arguments ||
        !header->stanzas)
        return gc_fail_memory();

    struct parser parser = {.rest = header->words,
                            .free_arguments = header->arguments,
                            .free_body_space = header->bodies};
    gc_status status = parse_lines(header, &parser);
    if (status != GC_OK)
        return gc_fail(status, "%s: bad header, line %zu: %s", header->name, parser.line_number,
                       gc_failure());
    if (header->stanza_count > 1 && gc_age_header_has_passphrase(header))
        return gc_fail(GC_ERR_FORMAT, "%s: bad header: an scrypt stanza must be the only one",
                       header->name);
    return GC_OK;
}

static gc_status comes_next(struct gc_source *source, const char *text, bool *found)
{
    const uint8_t *bytes;
    size_t got;
    gc_status status = gc_source_peek(source, strlen(text), &bytes, &got);

    *found = status == GC_OK && got == strlen(text) && memcmp(bytes, text, got) == 0;
    return status;
}

static gc_status check_version(struct gc_source *source)
{
    const uint8_t *bytes;
    size_t got;
    bool is_v1, is_age;

    gc_status status = comes_next(source, GC_AGE_VERSION "\n", &is_v1);
    if (status != GC_OK || is_v1)
        return status;
    status = comes_next(source, GC_AGE_INTRO, &is_age);
    if (status == GC_OK)
        status = gc_source_peek(source, GC_SHAPE_SAMPLE_SIZE, &bytes, &got);
    if (status != GC_OK)
        return status;
    gc_explain("%s: %s", source->name, is_age ? "bad header" : "not an age file");
    gc_shape_explain(GC_EXPECT_AGE, bytes, got);
    return GC_ERR_FORMAT;
}

/* Peeks to the end of the MAC line, the only line that may start with three dashes. */
static gc_status peek_header(struct gc_source *source, const uint8_t **bytes, size_t *size)
{
    for (size_t wanted = FIRST_LOOK, got; wanted <= GC_AGE_MAX_HEADER_SIZE; wanted *= 2) {
        gc_status status = gc_source_peek(source, wanted, bytes, &got);
        if (status != GC_OK)
            return status;
        const uint8_t *mac = memmem(*bytes, got, "\n---", 4);
        const uint8_t *end = mac ? memchr(mac + 1, '\n', got - (size_t)(mac + 1 - *bytes)) : NULL;
        if (end) {
            *size = (size_t)(end + 1 - *bytes);
            return GC_OK;
        }
        if (got < wanted)
            return gc_fail(GC_ERR_FORMAT, "%s: the header has no end: it is cut short or damaged",
                           source->name);
    }
    return gc_fail(GC_ERR_FORMAT, "%s: the header has no end within the limit of %d MiB",
                   source->name, GC_AGE_MAX_HEADER_SIZE >> 20);
}

static gc_status read_binary(struct gc_age_header *header, struct gc_source *source)
{
    const uint8_t *bytes;
    size_t size;

    gc_status status = check_version(source);
    if (status == GC_OK)
        status = peek_header(source, &bytes, &size);
    if (status == GC_OK)
        status = parse(header, (const char *)bytes, size);
    if (status != GC_OK)
        return status;
    gc_source_skip(source, size);

    status = gc_source_read(source, header->nonce, sizeof header->nonce, &size);
    if (status == GC_OK && size < sizeof header->nonce)
        return gc_fail(GC_ERR_FORMAT, "%s: the file is cut short after its header", source->name);
    return status;
}

gc_status gc_age_detect(struct gc_source *source, bool *found)
{
    gc_status status = comes_next(source, GC_AGE_INTRO, found);
    return status != GC_OK || *found ? status : gc_armor_detect(source, found);
}

gc_status gc_age_header_read(struct gc_age_header *header, struct gc_source **top)
{
    bool armored;

    *header = (struct gc_age_header){.name = (*top)->name};
    gc_status status = gc_armor_detect(*top, &armored);
    if (status == GC_OK && armored)
        status = gc_armor_push_decoder(top);
    return status == GC_OK ? read_binary(header, *top) : status;
}

void gc_age_header_release(struct gc_age_header *header)
{
    free(header->text);
    free(header->stanzas);
    free(header->words);
    free(header->arguments);
    free(header->bodies);
    *header = (struct gc_age_header){0};
}

bool gc_age_header_has_passphrase(const struct gc_age_header *header)
{
    for (size_t i = 0; i < header->stanza_count; i++)
        if (strcmp(header->stanzas[i].type, "scrypt") == 0)
            return true;
    return false;
}

void gc_age_stanza_print(FILE *text, const struct gc_age_stanza *stanza)
{
    fputs("-> ", text);
    gc_age_stanza_print_rest(text, stanza);
}

void gc_age_stanza_print_rest(FILE *text, const struct gc_age_stanza *stanza)
{
    fputs(stanza->type, text);
    for (size_t i = 0; i < stanza->argument_count; i++)
        fprintf(text, " %s", stanza->arguments[i]);
    fputc('\n', text);

    /* The last line is short, even if that makes it empty. */
    for (size_t at = 0; at <= stanza->body_size; at += GC_BASE64_LINE_BYTES) {
        char line[GC_BASE64_TEXT_SIZE(GC_BASE64_LINE_BYTES)];
        size_t size = gc_min(stanza->body_size - at, GC_BASE64_LINE_BYTES);
        gc_base64_encode(line, stanza->body + at, size, GC_BASE64_UNPADDED);
        fprintf(text, "%s\n", line);
    }
}

bool gc_age_decode(uint8_t *bytes, size_t size, const char *text)
{
    size_t got;
    return gc_base64_decode(bytes, size, &got, text, strlen(text), GC_BASE64_UNPADDED) &&
           got == size;
}
