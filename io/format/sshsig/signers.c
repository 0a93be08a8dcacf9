#include "io/format/sshsig/signers.h"

#include <openssl/evp.h>
#include <stdlib.h>

#include "io/file/text.h"
#include "io/format/age/key_text.h"

#define BLANKS " \t"

/* Patterns */

/* Only * and ? are special, which rules out fnmatch(). The pattern ends at a comma. */
static bool matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *resume = NULL;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (*pattern != ',' && (*pattern == '?' || *pattern == *text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return strspn(pattern, "*") == strcspn(pattern, ",");
}

/* Whether some pattern matches, and none that is negated. A NULL text asks if any text could. */
static bool list_matches(const char *list, const char *text)
{
    bool matched = false;

    for (; *list; list += strcspn(list, ","), list += *list == ',') {
        if (*list != '!')
            matched |= !text || matches(list, text);
        else if (text && matches(list + 1, text))
            return false;
    }
    return matched;
}

/* One line */

/* Cuts off the text before the next separator that is outside double quotes. */
static char *cut(char **rest, const char *separators)
{
    char *field = *rest, *end = field;

    for (bool quoted = false; *end && (quoted || !strchr(separators, *end)); end++) {
        if (gc_starts_with(end, "\\\""))
            end++;
        else
            quoted ^= *end == '"';
    }
    *rest = end + strspn(end, separators);
    *end = '\0';
    return field;
}

/* Removes the quotes around a whole value, in place. NULL if it has none, or others inside. */
static char *unquote(char *value)
{
    char *out = value, *in = value + 1;

    if (*value != '"')
        return NULL;
    for (; *in && *in != '"'; in++) {
        in += gc_starts_with(in, "\\\"");
        *out++ = *in;
    }
    *out = '\0';
    return strcmp(in, "\"") == 0 ? value : NULL;
}

/* YYYYMMDD[HHMM[SS]], in local time unless Z or UTC follows. */
static bool parse_time(time_t *seconds, const char *text)
{
    size_t digits = strspn(text, "0123456789");
    const char *zone = text + digits;
    bool utc = strcasecmp(zone, "Z") == 0 || strcasecmp(zone, "UTC") == 0;
    struct tm time = {.tm_isdst = -1};
    char full[sizeof "YYYY-MM-DD HH:MM:SS"];

    if ((digits != 8 && digits != 12 && digits != 14) || (*zone && !utc))
        return false;

    /* Without separators, strptime() would read month 20 as month 2 and go on. */
    snprintf(full, sizeof full, "%.4s-%.2s-%.2s %.2s:%.2s:%.2s", text, text + 4, text + 6,
             digits > 8 ? text + 8 : "00", digits > 8 ? text + 10 : "00",
             digits > 12 ? text + 12 : "00");
    const char *end = strptime(full, "%Y-%m-%d %H:%M:%S", &time);
    if (!end || *end)
        return false;
    *seconds = utc ? timegm(&time) : mktime(&time);
    return *seconds > 0;
}

static gc_status parse_option(struct gc_allowed_signer *signer, char *option)
{
    const char *name = strsep(&option, "="), *value = option ? unquote(option) : NULL;
    time_t *bound = strcasecmp(name, "valid-after") == 0    ? &signer->valid_after
                    : strcasecmp(name, "valid-before") == 0 ? &signer->valid_before
                                                            : NULL;

    if (strcasecmp(name, "cert-authority") == 0)
        return gc_fail(GC_ERR_FORMAT, "certificates are not supported");
    if (!bound && strcasecmp(name, "namespaces") != 0)
        return gc_fail(GC_ERR_FORMAT, "it has an unknown option, or a blank among its principals");
    if (!value)
        return gc_fail(GC_ERR_FORMAT, "%s needs a value in double quotes", name);
    if (bound ? *bound != 0 : signer->namespaces != NULL)
        return gc_fail(GC_ERR_FORMAT, "it has %s twice", name);
    if (!bound)
        signer->namespaces = value;
    else if (!parse_time(bound, value))
        return gc_fail(GC_ERR_FORMAT, "%s is not a time of the form YYYYMMDD[HHMM[SS]][Z]", name);
    return GC_OK;
}

/* Whether a type and a key come next. Every key starts with three zero bytes. */
static bool starts_key(const char *text)
{
    text += strcspn(text, BLANKS "\"");
    return gc_starts_with(text + strspn(text, BLANKS), "AAAA");
}

/* Words that, before a key in known_hosts or authorized_keys, deny it the trust of a plain line. */
static bool is_marker(const char *word)
{
    return strcmp(word, "@revoked") == 0 ||
           strcasecmp(word + (*word == '@'), "cert-authority") == 0;
}

/* The principals and any options. */
static gc_status parse_prefix(struct gc_allowed_signer *signer, char **rest)
{
    char *who = cut(rest, BLANKS);
    gc_status status = GC_OK;

    signer->who = strchr(who, '"') ? unquote(who) : who;
    if (!strstr(*rest, "AAAA"))
        return gc_fail(GC_ERR_FORMAT, "it holds no SSH public key");
    if (!signer->who || is_marker(signer->who) || !list_matches(signer->who, NULL))
        return gc_fail(GC_ERR_FORMAT, "it does not start with a principal");
    if (starts_key(*rest))
        return GC_OK;
    for (char *options = cut(rest, BLANKS); status == GC_OK && *options;)
        status = parse_option(signer, cut(&options, ","));
    if (status == GC_OK && signer->valid_before && signer->valid_before <= signer->valid_after)
        return gc_fail(GC_ERR_FORMAT, "valid-before is not later than valid-after");
    if (status == GC_OK && !starts_key(*rest))
        return gc_fail(GC_ERR_FORMAT, "its options are not followed by a key");
    return status;
}

static gc_status parse_line(struct gc_allowed_signer *signer)
{
    char *rest = signer->text;

    gc_status status = starts_key(rest) ? GC_OK : parse_prefix(signer, &rest);
    if (status == GC_OK)
        status = gc_ssh_parse_public(&signer->key, rest);
    if (status != GC_OK)
        return status;
    if (!signer->who) {
        cut(&rest, BLANKS); /* the type */
        cut(&rest, BLANKS); /* the key */
        signer->who = rest;
    }
    return gc_sshsig_admit_key(&signer->blob, signer->key);
}

static gc_status add_line(struct gc_signers *signers, const char *line)
{
    struct gc_allowed_signer *signer = calloc(1, sizeof *signer + strlen(line) + 1);

    if (!signer)
        return gc_fail_memory();
    memcpy(signer->text, line, strlen(line) + 1);
    gc_status status = parse_line(signer);
    if (status != GC_OK) {
        EVP_PKEY_free(signer->key);
        free(signer);
        return status;
    }
    *(signers->last ? &signers->last->next : &signers->first) = signer;
    signers->last = signer;
    return GC_OK;
}

/* The list */

gc_status gc_signers_add(struct gc_signers *signers, char *text, const char *name)
{
    const struct gc_allowed_signer *last_before = signers->last;
    struct gc_age_text lines = {.rest = text};

    if (gc_age_holds_identity(text))
        return gc_fail(GC_ERR_FORMAT, "%s holds a private key; give the public one", name);
    gc_age_text_tidy(text, strlen(text));
    for (const char *line; (line = gc_age_text_next(&lines));) {
        gc_status status = add_line(signers, line);
        if (status == GC_ERR_MEMORY)
            return status;
        if (status != GC_OK) {
            gc_explain("%s, line %zu: %s", name, lines.line_number, gc_failure());
            signers->warn(signers->context, gc_failure());
        }
    }
    return signers->last != last_before ? GC_OK
                                        : gc_fail(GC_ERR_FORMAT, "%s holds no usable key", name);
}

void gc_signers_release(struct gc_signers *signers)
{
    for (struct gc_allowed_signer *signer = signers->first, *next; signer; signer = next) {
        next = signer->next;
        EVP_PKEY_free(signer->key);
        free(signer);
    }
}

static const char *find_objection(const struct gc_allowed_signer *signer, const char *namespace,
                                  time_t now)
{
    if (signer->namespaces && !list_matches(signer->namespaces, namespace))
        return "is not allowed in this namespace";
    if (now < signer->valid_after)
        return "is not yet valid";
    return signer->valid_before && now > signer->valid_before ? "has expired" : NULL;
}

gc_status gc_signers_find(const struct gc_allowed_signer **found, const struct gc_signers *signers,
                          const struct gc_sshsig *signature, const char *namespace, time_t now)
{
    const char *objection = "is not among the allowed signers";
    char key[GC_KEY_NAME_SIZE];

    for (*found = signers->first; *found; *found = (*found)->next)
        if ((*found)->blob.size == signature->key.size &&
            memcmp((*found)->blob.bytes, signature->key.bytes, signature->key.size) == 0 &&
            !(objection = find_objection(*found, namespace, now)))
            return GC_OK;

    gc_status status = gc_sshsig_name_key(key, signature);
    return status == GC_OK ? gc_fail(GC_ERR_NO_KEY, "it names %s, which %s", key, objection)
                           : status;
}
