/* The client's side of https://c2sp.org/age-plugin. Nothing that a plugin sends is trusted. */
#ifndef GC_AGE_PLUGIN_PROTOCOL_H
#define GC_AGE_PLUGIN_PROTOCOL_H

#include "io/format/age/crypto.h"
#include "io/format/age/header.h"

enum {
    GC_PLUGIN_MAX_MESSAGE_SIZE = 64 << 10,
    GC_PLUGIN_MAX_MESSAGES = 256,
    GC_PLUGIN_ANSWER_SIZE = 1024,
    GC_AGE_LABELS_SIZE = 256,
};

enum gc_plugin_request {
    GC_PLUGIN_SHOW,
    GC_PLUGIN_ASK_PUBLIC,
    GC_PLUGIN_ASK_SECRET,
    GC_PLUGIN_CONFIRM
};

/* What a plugin says to the user. Its texts have no control characters. */
struct gc_plugin_prompt {
    enum gc_plugin_request request;
    const char *program, *text;
    const char *yes, *no; /* the choices to confirm with; `no` may be NULL */
};

/* The answer is a string: what was typed, or "yes" or "no". False if none can be had. */
struct gc_plugin_user {
    bool (*prompt)(void *context, const struct gc_plugin_prompt *prompt,
                   char answer[GC_PLUGIN_ANSWER_SIZE]);
    void *context;
};

struct gc_plugin_link {
    const char *program; /* "age-plugin-NAME" */
    struct gc_plugin_user user;
    FILE *in, *out; /* from and to the plugin */
};

void gc_plugin_tell(const struct gc_plugin_link *link, const char *text);

/*
 * recipient-v1, for a recipient or an identity in text form. Prints the plugin's stanzas to `text`.
 * Its labels come sorted, with a blank between them.
 */
GC_CHECKED gc_status gc_plugin_wrap(const struct gc_plugin_link *link, FILE *text,
                                    char labels[GC_AGE_LABELS_SIZE],
                                    const uint8_t file_key[GC_AGE_FILE_KEY_SIZE], const char *key,
                                    bool is_identity);

/* identity-v1. GC_ERR_NO_KEY, with no text, if no stanza is for this identity. */
GC_CHECKED gc_status gc_plugin_unwrap(const struct gc_plugin_link *link,
                                      uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                      const struct gc_age_header *header, const char *identity);

#endif
