#include "cmd/args/mistakes.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/args/nearest.h"
#include "kernels/base/numbers.h"

/* What word processors, web pages and PDFs put in place of ASCII. Each list ends with NULL. */
static const char *const dashes[] = {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015",
                                     "\u2212", "\ufe63", "\uff0d", "\u00ad", NULL};
static const char *const quotes[] = {"\u2018", "\u2019", "\u201a", "\u201c", "\u201d",
                                     "\u201e", "\u00ab", "\u00bb", "\uff02", NULL};
static const char *const spaces[] = {"\u00a0", "\u2009", "\u200b", "\u202f",
                                     "\u3000", "\ufeff", NULL};
static const char *const blanks[] = {" ", "\t", "\n", NULL};

#define DASH "has a typographic dash; retype it as a plain -"
#define QUOTE "has a typographic quote, which the shell does not remove; retype it as ' or \""
#define SPACE "has a non-breaking or invisible space; retype it"
#define RETURN "ends in a carriage return; save the script with Unix line endings"
#define SEVERAL                                                                                 \
    "holds several words in one argument; give each flag and value separately, without quotes " \
    "around them all"

/* The length of the mark that `text` starts with, or 0. */
static size_t leading(const char *text, const char *const *marks)
{
    for (; *marks; marks++)
        if (strncmp(text, *marks, strlen(*marks)) == 0)
            return strlen(*marks);
    return 0;
}

static bool contains(const char *text, const char *const *marks)
{
    while (*marks && !strstr(text, *marks))
        marks++;
    return *marks != NULL;
}

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), wanted = strlen(end);

    return length >= wanted && strcasecmp(text + length - wanted, end) == 0;
}

static bool names_file(const char *text)
{
    struct stat status;

    return lstat(text, &status) == 0;
}

/* What follows the plain or typographic dashes that `text` starts with; NULL if there are none. */
static const char *after_dashes(const char *text)
{
    const char *name = text;

    for (size_t length; (length = *name == '-' ? 1 : leading(name, dashes)) > 0;)
        name += length;
    return name > text ? name : NULL;
}

/* The name of the next flag-like word in `text` that follows a space or a quote, or NULL. */
static const char *next_flag(const char *text)
{
    for (; *text; text++) {
        size_t gap = leading(text, blanks) + leading(text, spaces) + leading(text, quotes);
        if (gap > 0 && after_dashes(text + gap))
            return after_dashes(text + gap);
    }
    return NULL;
}

struct search {
    const char *name;
    size_t length;
    bool found;
};

static void compare_cipher(void *context, const char *cipher)
{
    struct search *search = context;

    search->found |=
        strlen(cipher) == search->length && strncasecmp(cipher, search->name, search->length) == 0;
}

/*
 * Whether `name`, up to a blank or =, is one of the command's flags or ciphers. It may be part of a
 * password, so it is not passed to gc_cipher_find(), where libcrypto would copy it.
 */
static bool is_flag(const struct gc_command *command, const char *name)
{
    struct search search = {.name = name, .length = strcspn(name, " \t\r\n=")};

    if (gc_option_find(command, name, search.length).option || strcmp(name, "help") == 0)
        return true;
    return search.length > 0 && gc_option_find(command, NULL, 0).option &&
           gc_cipher_list(compare_cipher, &search) == GC_OK && search.found;
}

static bool has_inner_flag(const struct gc_argument *argument)
{
    const char *name = next_flag(argument->text);

    while (name && !is_flag(argument->command, name))
        name = next_flag(name);
    return name != NULL;
}

/* The secret flag, of any command, that `name` starts with and is longer than; or NULL. */
static const char *secret_prefix(const struct gc_command *const *commands, const char *name)
{
    for (; *commands; commands++) {
        for (size_t length = strnlen(name, GC_NAME_SIZE); length-- > 1;) {
            const struct gc_option *option = gc_option_find(*commands, name, length).option;
            if (option && option->secret)
                return option->name;
        }
    }
    return NULL;
}

/* Why a word cannot be a flag or a command, if its characters show it; or NULL. */
static const char *damage(const char *word)
{
    if (contains(word, dashes))
        return DASH;
    if (contains(word, quotes))
        return QUOTE;
    if (contains(word, spaces))
        return SPACE;
    if (contains(word, blanks))
        return SEVERAL;
    return ends_with(word, "\r") ? RETURN : NULL;
}

static gc_status fail_damaged(size_t position, const char *cause)
{
    return gc_fail(GC_ERR_ARGUMENT, "argument %zu %s", position, cause);
}

gc_status gc_refuse_aead(const char *name)
{
    static const char *const endings[] = {"gcm",  "ccm",      "ocb",       "eax",
                                          "-siv", "poly1305", "hmac-sha1", "hmac-sha256"};

    for (size_t i = 0; i < GC_COUNT(endings); i++)
        if (ends_with(name, endings[i]))
            return gc_fail(GC_ERR_UNSUPPORTED,
                           "AEAD ciphers not supported, as enc's format has no place for a tag; "
                           "for authenticated encryption use `gpucrypt seal` and `gpucrypt open`%s",
                           ends_with(name, "gcm") ? ", and for AES-GCM `seal -gcm-key`" : "");
    return GC_OK;
}

gc_status gc_fail_unknown_command(const struct gc_command *const *commands, const char *word)
{
    struct gc_nearest nearest;

    if (damage(word))
        return fail_damaged(1, damage(word));
    if (*word == '-')
        return gc_fail(GC_ERR_ARGUMENT, "a command comes before the flags: gpucrypt enc ...");
    if (strcmp(word, "dec") == 0 || strcmp(word, "decrypt") == 0)
        return gc_fail(GC_ERR_ARGUMENT, "unknown command %s; use `enc -d` or `open`", word);

    gc_nearest_begin(&nearest, word, strlen(word));
    for (; *commands; commands++)
        gc_nearest_consider(&nearest, (*commands)->name);
    gc_nearest_consider(&nearest, "base64");
    gc_nearest_consider_ciphers(&nearest);

    bool shown = gc_nearest_may_show(&nearest), near = gc_nearest_is_near(&nearest);
    return gc_fail(GC_ERR_ARGUMENT, "unknown command%s%s; %s%s%s`gpucrypt help` lists them",
                   shown ? " " : "", shown ? nearest.word : "", near ? "the nearest is " : "",
                   near ? nearest.name : "", near ? ", and " : "");
}

static void find_nearest_flag(struct gc_nearest *nearest, const struct gc_command *command,
                              const char *name)
{
    gc_nearest_begin(nearest, name, strcspn(name, "="));
    gc_nearest_consider(nearest, "help");
    for (const struct gc_option_group *group = command->groups; group && group->title; group++) {
        for (const struct gc_option *option = group->options; option->name; option++) {
            if (option->kind == GC_OPTION_CIPHER)
                gc_nearest_consider_ciphers(nearest);
            else
                gc_nearest_consider(nearest, option->name);
        }
    }
}

/* Whether `name` joins one-letter flags as getopt allows: -da for -d -a. */
static bool joins_letters(const struct gc_command *command, const char *name)
{
    const struct gc_option *option;

    while (*name && (option = gc_option_find(command, name, 1).option) &&
           (!option->value_name || name[1] == '\0'))
        name++;
    return *name == '\0';
}

static bool is_flag_of_any(const struct gc_command *const *commands, const char *name,
                           size_t length)
{
    while (*commands && !gc_option_find(*commands, name, length).option)
        commands++;
    return *commands != NULL;
}

/* Whether a secret may follow other flags within the word: -dkPASSWORD or -aes256-kPASSWORD. */
static bool has_inner_secret(const struct gc_command *const *commands, const char *name)
{
    bool after_flag = true;

    for (; *name; name++) {
        after_flag = *name == '-' || (after_flag && is_flag_of_any(commands, name, 1));
        if (after_flag && ((name[1] == 'p' && name[2]) || secret_prefix(commands, name + 1)))
            return true;
    }
    return false;
}

gc_status gc_fail_unknown_flag(const struct gc_argument *argument)
{
    const struct gc_command *command = argument->command;
    const char *name = argument->text + (argument->text[1] == '-' ? 2 : 1);
    bool elsewhere = is_flag_of_any(argument->commands, name, strlen(name));
    const char *secret = elsewhere ? NULL : secret_prefix(argument->commands, name);
    struct gc_nearest nearest;
    char advice[2 * GC_NAME_SIZE];

    find_nearest_flag(&nearest, command, name);
    if (damage(nearest.word))
        return fail_damaged(argument->position, damage(nearest.word));

    bool slip = gc_nearest_is_slip(&nearest);
    if (slip)
        snprintf(advice, sizeof advice, "did you mean -%s?", nearest.name);
    else if (joins_letters(command, name))
        snprintf(advice, sizeof advice, "give each one-letter flag separately");
    else if (gc_nearest_is_near(&nearest))
        snprintf(advice, sizeof advice, "the nearest is -%s", nearest.name);
    else if (secret && gc_option_find(command, secret, strlen(secret)).option)
        snprintf(advice, sizeof advice, "-%s needs a space before its value", secret);
    else
        snprintf(advice, sizeof advice, "`gpucrypt help %s` lists the flags", command->name);

    /* Other programs take -pPASSWORD. */
    bool suspect = *name == 'p' || has_inner_secret(argument->commands, nearest.word);
    if (elsewhere || (!secret && (slip || (!suspect && gc_nearest_looks_like_name(&nearest)))))
        return gc_fail(GC_ERR_ARGUMENT, "unknown flag -%s; %s", nearest.word, advice);
    return gc_fail(GC_ERR_ARGUMENT, "unknown flag in argument %zu (" GC_NOT_SHOWN "); %s",
                   argument->position, advice);
}

gc_status gc_check_operand(const struct gc_argument *argument)
{
    const char *text = argument->text;

    if (*text == '\0')
        return fail_damaged(argument->position, "is empty; is a variable unset?");
    if (!damage(text) || names_file(text))
        return GC_OK;
    bool damaged = leading(text, dashes) || leading(text, quotes) || leading(text, spaces) ||
                   strcmp(text, "\r") == 0 || has_inner_flag(argument);
    return damaged ? fail_damaged(argument->position, damage(text)) : GC_OK;
}

const char *gc_doubt_value(const struct gc_argument *value, const struct gc_option *option,
                           bool separate)
{
    const char *text = value->text, *name = after_dashes(text);
    const char *colon = option->secret ? strchr(text, ':') : NULL; /* as in pass:TEXT */
    const char *doubt = NULL;

    /* Even if the file exists: an earlier run with the same mistake may have written it. */
    if (separate && name && !contains(name, blanks) && is_flag(value->command, name))
        return "is itself a flag; is its real value missing, as from an empty or unset variable?";
    if (leading(text, quotes) || (colon && leading(colon + 1, quotes)))
        doubt = QUOTE;
    else if (leading(text, dashes) && !option->secret)
        doubt = DASH;
    else if (ends_with(text, "\r"))
        doubt = RETURN;
    else if (has_inner_flag(value) || (separate && name && is_flag(value->command, name)))
        doubt = SEVERAL;
    return doubt && (option->secret || !names_file(text)) ? doubt : NULL;
}

bool gc_may_hold_secret(const struct gc_argument *argument)
{
    const char *name = after_dashes(argument->text);

    for (name = name ? name : next_flag(argument->text); name; name = next_flag(name)) {
        if (*name != 'p' && !secret_prefix(argument->commands, name))
            continue;
        if (strpbrk(name, " \t\n=") || !is_flag(argument->command, name))
            return !names_file(argument->text);
    }
    return false;
}
