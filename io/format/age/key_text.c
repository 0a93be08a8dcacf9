#include "io/format/age/key_text.h"

#include <openssl/evp.h>
#include <string.h>

#include "io/file/text.h"
#include "io/filter/base64/base64.h"
#include "io/format/age/plugin_key.h"
#include "io/keys/ssh.h"
#include "pinned/secret.h"

#define BLANKS " \t"
#define DASHES "-----"

/* Unsupported kinds of key, by their prefix. A NULL start ends a table. */
struct refusal {
    const char *start;
    gc_status status;
    const char *reason;
};

static const struct refusal refused_recipients[] = {
    {"---- BEGIN SSH2", GC_ERR_FORMAT, "it is an RFC 4716 key: convert it with ssh-keygen -i -f"},
    {GC_PEM_BEGIN, GC_ERR_FORMAT,
     "it is a PEM public key: convert it with ssh-keygen -i -m PKCS8 -f"},
    {"github:", GC_ERR_FORMAT, "gpucrypt fetches no keys: save them in a file, for -R"},
    {0},
};

static const struct refusal refused_identities[] = {
    {"PuTTY-User-Key-File", GC_ERR_FORMAT,
     "it is a PuTTY key: export it for OpenSSH with puttygen"},
    {0},
};

static gc_status check_refusals(const struct refusal *refusal, const char *entry)
{
    for (; refusal->start; refusal++)
        if (gc_starts_with(entry, refusal->start))
            return gc_fail(refusal->status, "%s", refusal->reason);
    return GC_OK;
}

size_t gc_age_text_tidy(char *text, size_t size)
{
    char *out = text;

    text[size] = '\0';
    for (const char *line = text; *line;) {
        if (gc_starts_with(line, GC_BYTE_ORDER_MARK)) /* on any line, since files get joined */
            line += strlen(GC_BYTE_ORDER_MARK);
        line += strspn(line, BLANKS);
        size_t length = strcspn(line, "\r\n");
        const char *end = line + length;
        const char *next = end + (gc_starts_with(end, "\r\n") ? 2 : *end != '\0');
        bool ended = next != end;

        while (length > 0 && strchr(BLANKS, line[length - 1]))
            length--;
        memmove(out, line, length);
        out += length;
        if (ended)
            *out++ = '\n';
        line = next;
    }
    *out = '\0';
    return (size_t)(out - text);
}

static char *next_line(struct gc_age_text *text)
{
    text->lines_read++;
    return strsep(&text->rest, "\n");
}

static bool is_comment(const struct gc_age_text *text, const char *line)
{
    if (*line == '\0' || *line == '#')
        return true;
    return text->has_prose && !gc_starts_with(line, GC_PEM_BEGIN) &&
           !gc_starts_with(line, "AGE-") && !gc_starts_with(line, GC_AGE_INTRO) &&
           !gc_age_holds_identity(line);
}

char *gc_age_text_next(struct gc_age_text *text)
{
    char *entry;

    do
        entry = next_line(text);
    while (entry && is_comment(text, entry));
    text->line_number = text->lines_read;

    if (entry && gc_starts_with(entry, GC_PEM_BEGIN))
        for (const char *line = entry; text->rest && !strstr(line, GC_PEM_END);) {
            text->rest[-1] = '\n';
            line = next_line(text);
        }
    return entry;
}

gc_status gc_age_text_rewrap(char **block, const char *entry)
{
    const char *end = strstr(entry, GC_PEM_END);

    *block = NULL;
    if (!gc_starts_with(entry, GC_PEM_BEGIN) || !end || strchr(entry, '\n') || strchr(entry, ':'))
        return GC_OK;
    const char *body = strstr(entry + strlen(GC_PEM_BEGIN), DASHES);
    const char *last = strstr(end + strlen(GC_PEM_END), DASHES);
    if (!body || !last || body + strlen(DASHES) > end || strstr(last, GC_PEM_BEGIN))
        return GC_OK;
    body += strlen(DASHES);

    char *out = *block = gc_secret_alloc(2 * strlen(entry));
    if (!out)
        return gc_fail_memory();
    out = mempcpy(out, entry, (size_t)(body - entry));
    for (size_t digits = 0; body < end; body++) {
        if (gc_starts_with(body, "\\n") || gc_starts_with(body, "\\r")) {
            body++;
        } else if (!strchr(BLANKS, *body)) {
            if (digits++ % GC_BASE64_COLUMNS == 0)
                *out++ = '\n';
            *out++ = *body;
        }
    }
    *out++ = '\n';
    out = mempcpy(out, end, (size_t)(last + strlen(DASHES) - end));
    *out = '\0';
    return GC_OK;
}

bool gc_age_is_native_recipient(const char *entry)
{
    return gc_starts_with_any_case(entry, GC_AGE_RECIPIENT_PREFIX "1");
}

bool gc_age_holds_identity(const char *text)
{
    const char *plugin = strstr(text, GC_AGE_PLUGIN_IDENTITY_PREFIX);

    return strcasestr(text, GC_AGE_IDENTITY_PREFIX) || strstr(text, "PRIVATE KEY-----") ||
           (plugin && strstr(plugin, "-1"));
}

/* Only a comment may follow a key, so that a second one on its line is not lost in silence. */
static gc_status cut_comment(char *entry)
{
    char *end = entry + strcspn(entry, BLANKS);
    if (*end && end[strspn(end, BLANKS)] != '#')
        return gc_fail(GC_ERR_FORMAT, "a key must be one word, alone on its line");
    *end = '\0';
    return GC_OK;
}

enum { RECIPIENT_LENGTH = GC_BECH32_TEXT_SIZE(GC_AGE_RECIPIENT_PREFIX, GC_AGE_KEY_SIZE) - 1 };

/* A plugin's recipient is age1NAME1DATA. A mistyped '1' looks alike, but keeps the usual length. */
static bool is_plugin_recipient(const char *entry)
{
    return strchr(entry, '1') != strrchr(entry, '1') &&
           (strlen(entry) != RECIPIENT_LENGTH || gc_bech32_check(entry) == GC_OK);
}

static bool is_plugin_identity(const char *entry)
{
    return gc_starts_with_any_case(entry, GC_AGE_PLUGIN_IDENTITY_PREFIX);
}

/* Whether the entry has this Bech32 prefix, and so its separator next. */
static bool has_prefix(const char *entry, const char *prefix)
{
    return gc_starts_with_any_case(entry, prefix) && entry[strlen(prefix)] == '1';
}

/* Whether a key is directly followed by a list separator, or by a second recipient. */
static bool is_list(const char *entry)
{
    const char *blob = strstr(entry, " AAAA");
    const char *key = gc_age_is_native_recipient(entry) || !blob ? entry : blob + 1;
    size_t length = strcspn(key, BLANKS);

    if (key == entry && !gc_age_is_native_recipient(entry))
        return false;
    return strcspn(key, ",;") < length || (key == entry && length > RECIPIENT_LENGTH &&
                                           gc_age_is_native_recipient(key + RECIPIENT_LENGTH));
}

static gc_status parse_native(struct gc_age_key **key, char *entry, enum gc_age_role role)
{
    gc_status status = cut_comment(entry);
    if (status != GC_OK)
        return status;
    if (has_prefix(entry, GC_AGE_HYBRID_RECIPIENT_PREFIX) ||
        has_prefix(entry, GC_AGE_HYBRID_IDENTITY_PREFIX))
        return gc_age_key_from_hybrid(key, entry, role);
    if (has_prefix(entry, GC_AGE_TAGGED_PREFIX) || has_prefix(entry, GC_AGE_TAGGED_HYBRID_PREFIX))
        return gc_age_key_from_tagged(key, entry, !has_prefix(entry, GC_AGE_TAGGED_PREFIX));
    if (role == GC_AGE_RECIPIENT ? is_plugin_recipient(entry) : is_plugin_identity(entry))
        return gc_age_key_from_plugin(key, entry, role);
    return gc_age_key_from_bech32(key, entry, role);
}

gc_status gc_age_parse_recipient(struct gc_age_key **key, char *entry)
{
    *key = NULL;
    if (is_plugin_identity(entry))
        return gc_fail(GC_ERR_FORMAT, "it is a plugin's identity; seal to it with -i");
    if (gc_age_holds_identity(entry))
        return gc_fail(GC_ERR_FORMAT,
                       "it is a secret key; gpucrypt keygen -y prints its recipient");
    if (is_list(entry))
        return gc_fail(GC_ERR_FORMAT, "recipients cannot be joined, by a comma or otherwise: give "
                                      "each its own -r, or its own line in a file for -R");
    gc_status status = check_refusals(refused_recipients, entry);
    if (status != GC_OK)
        return status;
    if (gc_age_is_native_recipient(entry))
        return parse_native(key, entry, GC_AGE_RECIPIENT);

    EVP_PKEY *pair;
    status = gc_ssh_parse_public(&pair, entry);
    if (status == GC_OK)
        status = gc_age_key_from_ssh(key, pair, GC_AGE_RECIPIENT);
    EVP_PKEY_free(pair);
    if (status == GC_ERR_ARGUMENT)
        return gc_fail(status, "it is neither an age1... recipient nor an SSH public key");
    return status;
}

static bool is_public(const char *entry)
{
    return gc_age_is_native_recipient(entry) || gc_starts_with(entry, "ssh-") ||
           strstr(entry, "PUBLIC KEY-----");
}

gc_status gc_age_parse_identity(struct gc_age_key **key, char *entry,
                                const struct gc_age_key *passphrase)
{
    *key = NULL;
    if (is_public(entry))
        return gc_fail(GC_ERR_FORMAT, "it is a public key; give the private key that goes with it");
    gc_status status = check_refusals(refused_identities, entry);
    if (status != GC_OK)
        return status;
    if (gc_starts_with_any_case(entry, GC_AGE_IDENTITY_PREFIX) || is_plugin_identity(entry))
        return parse_native(key, entry, GC_AGE_IDENTITY);
    if (!gc_starts_with(entry, GC_PEM_BEGIN))
        return gc_fail(GC_ERR_FORMAT,
                       "it is neither an age identity nor an SSH or PEM private key");
    if (!strstr(entry, "PRIVATE KEY-----"))
        return gc_fail(GC_ERR_UNSUPPORTED, "this PEM block is not a private key");

    EVP_PKEY *pair;
    status = gc_ssh_parse_private(&pair, entry, passphrase ? passphrase->passphrase : NULL,
                                  passphrase ? passphrase->passphrase_size : 0);
    if (status == GC_OK)
        status = gc_age_key_from_ssh(key, pair, GC_AGE_IDENTITY);
    EVP_PKEY_free(pair);
    return status;
}
