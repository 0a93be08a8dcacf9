/* Every message is a stanza. We send ours, and then answer the plugin's until it is done. */
#include "io/format/age/plugin/protocol.h"

#include <stdlib.h>
#include <string.h>

#include "io/filter/base64/base64.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

enum { MAX_ARGUMENTS = 128, MAX_SHOWN_SIZE = 2048 };

/* Lives in secret memory. */
struct exchange {
    const struct gc_plugin_link *link;

    /* Sealing sets the first two, and opening the third. */
    FILE *header;
    char *labels;
    uint8_t *file_key;
    bool has_result, has_labels;

    struct gc_age_stanza message; /* the last one received, which points into the rest */
    const char *arguments[MAX_ARGUMENTS];
    char text[GC_PLUGIN_MAX_MESSAGE_SIZE + 1];
    uint8_t body[GC_PLUGIN_MAX_MESSAGE_SIZE];
    char answer[GC_PLUGIN_ANSWER_SIZE];
};

#define fail_protocol(...) gc_fail(GC_ERR_FORMAT, "it breaks the protocol: " __VA_ARGS__)

/* Sending */

static void put(const struct exchange *exchange, const char *type, const char *argument,
                const void *body, size_t size)
{
    gc_age_stanza_print(exchange->link->out,
                        &(struct gc_age_stanza){type, &argument, argument != NULL, body, size});
}

static gc_status flush(const struct exchange *exchange)
{
    if (fflush(exchange->link->out) != 0 || ferror(exchange->link->out))
        return gc_fail(GC_ERR_FORMAT, "it has stopped reading");
    return GC_OK;
}

static gc_status reply(const struct exchange *exchange, const char *type)
{
    put(exchange, type, NULL, "", 0);
    return flush(exchange);
}

/* Receiving */

/* A message ends with the first short line after its first. */
static gc_status read_text(struct exchange *exchange)
{
    size_t size = 0, line_start = 0, blanks = 0;

    for (int byte; (byte = getc(exchange->link->in)) != EOF;) {
        if (size == GC_PLUGIN_MAX_MESSAGE_SIZE || (byte == ' ' && ++blanks > MAX_ARGUMENTS))
            return fail_protocol("a message is above the limit of %d KiB or %d words",
                                 GC_PLUGIN_MAX_MESSAGE_SIZE >> 10, MAX_ARGUMENTS);
        if (byte == '\0' || (size < 3 && byte != "-> "[size]))
            return fail_protocol("it sent something other than a message");
        exchange->text[size++] = (char)byte;
        if (byte != '\n')
            continue;
        if (line_start > 0 && size - line_start != GC_BASE64_COLUMNS + 1) {
            exchange->text[size] = '\0';
            return GC_OK;
        }
        line_start = size;
    }
    return gc_fail(GC_ERR_FORMAT, "it ended before it was done; AGEDEBUG=plugin shows its errors");
}

static gc_status receive(struct exchange *exchange)
{
    gc_status status = read_text(exchange);
    if (status != GC_OK)
        return status;
    status = gc_age_stanza_parse(&exchange->message, exchange->text, exchange->arguments,
                                 exchange->body);
    return status == GC_OK ? GC_OK : fail_protocol("%s", gc_failure());
}

/* Makes a string of the bytes in place, with blanks for C0 and C1 controls. It needs one more. */
static const char *make_showable(uint8_t *bytes, size_t size)
{
    size = gc_min(size, MAX_SHOWN_SIZE);
    bytes[size] = '\0';
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == 0xc2 && (bytes[i + 1] & 0xe0) == 0x80)
            bytes[i] = bytes[i + 1] = ' ';
        else if (bytes[i] < ' ' || bytes[i] == 0x7f)
            bytes[i] = ' ';
    }
    return (const char *)bytes;
}

static const char *body_text(struct exchange *exchange)
{
    return make_showable(exchange->body, exchange->message.body_size);
}

/* Prompts */

void gc_plugin_tell(const struct gc_plugin_link *link, const char *text)
{
    char unused[GC_PLUGIN_ANSWER_SIZE];

    (void)link->user.prompt(link->user.context,
                            &(struct gc_plugin_prompt){.program = link->program, .text = text},
                            unused);
}

static gc_status ask(struct exchange *exchange, struct gc_plugin_prompt prompt)
{
    const struct gc_plugin_user *user = &exchange->link->user;
    char *answer = exchange->answer;

    prompt.program = exchange->link->program;
    prompt.text = body_text(exchange);
    answer[0] = '\0';
    if (!user->prompt(user->context, &prompt, answer))
        return reply(exchange, "fail");
    if (prompt.request == GC_PLUGIN_CONFIRM)
        put(exchange, "ok", strcmp(answer, "yes") == 0 ? "yes" : "no", "", 0);
    else
        put(exchange, "ok", NULL, answer,
            prompt.request == GC_PLUGIN_SHOW ? 0 : strnlen(answer, GC_PLUGIN_ANSWER_SIZE));
    return flush(exchange);
}

static gc_status confirm(struct exchange *exchange)
{
    const struct gc_age_stanza *message = &exchange->message;
    uint8_t choices[2][256];
    const char *shown[2] = {0};

    if (message->argument_count != 1 && message->argument_count != 2)
        return fail_protocol("confirm needs one or two choices");
    for (size_t i = 0, size; i < message->argument_count; i++) {
        const char *word = message->arguments[i];
        if (!gc_base64_decode(choices[i], sizeof choices[i] - 1, &size, word, strlen(word),
                              GC_BASE64_UNPADDED))
            return fail_protocol("a choice is not the base64 of a short text");
        shown[i] = make_showable(choices[i], size);
    }
    return ask(exchange, (struct gc_plugin_prompt){
                             .request = GC_PLUGIN_CONFIRM, .yes = shown[0], .no = shown[1]});
}

/* Results */

/* We send one file at a time, so its index is always 0. */
static bool is_for_our_file(const struct gc_age_stanza *message)
{
    return message->argument_count > 0 && strcmp(message->arguments[0], "0") == 0;
}

static gc_status take_stanza(struct exchange *exchange)
{
    const struct gc_age_stanza *message = &exchange->message;

    if (!is_for_our_file(message) || message->argument_count < 2)
        return fail_protocol("a stanza has no type, or is for another file");
    gc_age_stanza_print(exchange->header,
                        &(struct gc_age_stanza){message->arguments[1], message->arguments + 2,
                                                message->argument_count - 2, message->body,
                                                message->body_size});
    exchange->has_result = true;
    return reply(exchange, "ok");
}

static int compare_words(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static gc_status take_labels(struct exchange *exchange)
{
    size_t count = exchange->message.argument_count, size = 0;

    if (exchange->has_labels)
        return fail_protocol("it sent its labels twice");
    exchange->has_labels = true;
    qsort((void *)exchange->arguments, count, sizeof *exchange->arguments, compare_words);
    for (size_t i = 0; i < count; i++) {
        size += (size_t)snprintf(exchange->labels + size, GC_AGE_LABELS_SIZE - size, "%s%s",
                                 i ? " " : "", exchange->arguments[i]);
        if (size >= GC_AGE_LABELS_SIZE)
            return fail_protocol("its labels are above the limit of %d bytes",
                                 GC_AGE_LABELS_SIZE - 1);
    }
    return reply(exchange, "ok");
}

static gc_status take_file_key(struct exchange *exchange)
{
    const struct gc_age_stanza *message = &exchange->message;

    if (!is_for_our_file(message) || message->argument_count != 1 || exchange->has_result)
        return fail_protocol("a file key comes twice, or is for another file");
    if (message->body_size != GC_AGE_FILE_KEY_SIZE)
        return fail_protocol("a file key has %zu bytes, not %d", message->body_size,
                             GC_AGE_FILE_KEY_SIZE);
    memcpy(exchange->file_key, message->body, GC_AGE_FILE_KEY_SIZE);
    exchange->has_result = true;
    return reply(exchange, "ok");
}

static gc_status take_error(struct exchange *exchange)
{
    (void)reply(exchange, "ok"); /* the plugin's own words matter more than a failure here */
    return gc_fail(GC_ERR_FORMAT, "%s", body_text(exchange));
}

static bool is(const struct exchange *exchange, const char *type)
{
    return strcmp(exchange->message.type, type) == 0;
}

static gc_status answer(struct exchange *exchange)
{
    if (is(exchange, "msg"))
        return ask(exchange, (struct gc_plugin_prompt){.request = GC_PLUGIN_SHOW});
    if (is(exchange, "request-public"))
        return ask(exchange, (struct gc_plugin_prompt){.request = GC_PLUGIN_ASK_PUBLIC});
    if (is(exchange, "request-secret"))
        return ask(exchange, (struct gc_plugin_prompt){.request = GC_PLUGIN_ASK_SECRET});
    if (is(exchange, "confirm"))
        return confirm(exchange);
    if (is(exchange, "error"))
        return take_error(exchange);
    if (is(exchange, "recipient-stanza") && exchange->header)
        return take_stanza(exchange);
    if (is(exchange, "labels") && exchange->header)
        return take_labels(exchange);
    if (is(exchange, "file-key") && exchange->file_key)
        return take_file_key(exchange);
    return reply(exchange, "unsupported");
}

/* Ends our messages, and answers the plugin's. GC_ERR_NO_KEY if it is done with no result. */
static gc_status converse(struct exchange *exchange)
{
    gc_status status = reply(exchange, "done");

    for (int count = 0; status == GC_OK && (status = receive(exchange)) == GC_OK; count++) {
        if (is(exchange, "done"))
            return exchange->has_result ? GC_OK : GC_ERR_NO_KEY;
        status = count < GC_PLUGIN_MAX_MESSAGES
                     ? answer(exchange)
                     : fail_protocol("it sent more than the limit of %d messages",
                                     GC_PLUGIN_MAX_MESSAGES);
    }
    return gc_fail(status, "%s: %s", exchange->link->program, gc_failure());
}

gc_status gc_plugin_wrap(const struct gc_plugin_link *link, FILE *text,
                         char labels[GC_AGE_LABELS_SIZE],
                         const uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const char *key,
                         bool is_identity)
{
    struct exchange *exchange = gc_secret_alloc(sizeof *exchange);
    if (!exchange)
        return gc_fail_memory();
    exchange->link = link;
    exchange->header = text;
    exchange->labels = labels;
    labels[0] = '\0';

    put(exchange, is_identity ? "add-identity" : "add-recipient", key, "", 0);
    put(exchange, "wrap-file-key", NULL, file_key, GC_AGE_FILE_KEY_SIZE);
    put(exchange, "extension-labels", NULL, "", 0);
    gc_status status = converse(exchange);
    gc_secret_free(exchange);
    return status == GC_ERR_NO_KEY ? gc_fail(GC_ERR_FORMAT, "%s: it made no stanza", link->program)
                                   : status;
}

gc_status gc_plugin_unwrap(const struct gc_plugin_link *link,
                           uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                           const struct gc_age_header *header, const char *identity)
{
    struct exchange *exchange = gc_secret_alloc(sizeof *exchange);
    if (!exchange)
        return gc_fail_memory();
    exchange->link = link;
    exchange->file_key = file_key;

    put(exchange, "add-identity", identity, "", 0);
    for (size_t i = 0; i < header->stanza_count; i++) {
        fputs("-> recipient-stanza 0 ", link->out);
        gc_age_stanza_print_rest(link->out, &header->stanzas[i]);
    }
    gc_status status = converse(exchange);
    gc_secret_free(exchange);
    return status;
}
