#include "cmd/args/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/args/mistakes.h"
#include "cmd/args/nearest.h"
#include "cmd/ui/message.h"
#include "cmd/ui/shell_line.h"
#include "kernels/base/numbers.h"
#include "pinned/secret.h"

struct parser {
    struct gc_arguments *arguments;
    char *settings;
    const struct gc_command *command, *const *commands;
    char **argv;
    size_t count, at;
};

static struct gc_argument current(const struct parser *parser, const char *text)
{
    return (struct gc_argument){text, parser->at + 1, parser->command, parser->commands};
}

static gc_status fail_unknown(const struct parser *parser)
{
    struct gc_argument argument = current(parser, parser->argv[parser->at]);

    return gc_fail_unknown_flag(&argument);
}

static gc_status fail_missing_value(const struct gc_option *option)
{
    return gc_fail(GC_ERR_ARGUMENT,
                   "-%s needs a value; is an empty or unset variable in its place?", option->name);
}

/* A list is allocated once, with room for every argument. */
static gc_status append(const struct parser *parser, struct gc_words *list, const char *word)
{
    if (!list->words)
        list->words = calloc(parser->count, sizeof *list->words);
    if (!list->words)
        return gc_fail_memory();
    list->words[list->count++] = word;
    return GC_OK;
}

static gc_status append_repeated(const struct parser *parser, struct gc_words *list,
                                 const char *word)
{
    if (!list->words) {
        const char **words = calloc(parser->count, sizeof *words);
        if (!words || append(parser, &parser->arguments->lists, (const char *)words) != GC_OK) {
            free(words);
            return gc_fail_memory();
        }
        list->words = words;
    }
    return append(parser, list, word);
}

/* Moves a value to secret memory and blanks it in argv, which every user can read in /proc. */
static gc_status hide(const struct parser *parser, char **value)
{
    size_t length = strlen(*value);
    char *copy = gc_secret_alloc(length + 1);

    if (!copy || append(parser, &parser->arguments->secrets, copy) != GC_OK) {
        gc_secret_free(copy);
        return gc_fail_memory();
    }
    memcpy(copy, *value, length + 1);
    gc_wipe(*value, length);
    *value = copy;
    return GC_OK;
}

gc_status gc_options_number(uint64_t *number, const struct gc_option *option, const char *what,
                            const char *text)
{
    static const char suffixes[] = "KMGT";
    bool is_size = option->kind == GC_OPTION_SIZE;
    char *end;

    errno = 0;
    *number = strtoull(text, &end, is_size && !strpbrk(text, "xX") ? 10 : 0);
    bool valid = end != text && errno == 0 && !strchr(text, '-');

    const char *suffix = is_size && *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (suffix) {
        uint64_t unit = (uint64_t)1 << 10 * (suffix - suffixes + 1);
        valid &= !__builtin_mul_overflow(*number, unit, number);
        end++;
    }
    if (!valid || *end || *number < option->min || *number > option->max)
        return gc_fail(GC_ERR_ARGUMENT, "%s must be a number from %" PRIu64 " to %" PRIu64 "%s",
                       what, option->min, option->max,
                       is_size ? ", which may end in K, M, G or T" : "");
    return GC_OK;
}

static gc_status store_number(struct gc_number *number, const struct gc_option *option,
                              const char *value)
{
    char flag[GC_NAME_SIZE];

    snprintf(flag, sizeof flag, "-%s", option->name);
    number->given = true;
    return gc_options_number(&number->value, option, flag, value);
}

static gc_status store_choice(unsigned *choice, const struct gc_option *option, const char *value)
{
    struct gc_shell_line valid = {0};

    for (unsigned i = 0; option->choices[i]; i++) {
        if (strcmp(option->choices[i], value) == 0) {
            *choice = i;
            return GC_OK;
        }
        gc_shell_add(&valid, "%s", option->choices[i]);
    }
    return gc_fail(GC_ERR_ARGUMENT, "-%s must be one of:%s", option->name, valid.text);
}

static gc_status store_cipher(const struct parser *parser, const struct gc_cipher **field,
                              const char *name)
{
    const struct gc_cipher *cipher;
    gc_status status = gc_refuse_aead(name);

    if (status == GC_OK)
        status = gc_cipher_find(&cipher, name);
    if (status == GC_ERR_ARGUMENT)
        return fail_unknown(parser);
    if (status != GC_OK)
        return status;
    if (*field && strcmp((*field)->name, cipher->name) != 0)
        return gc_fail(GC_ERR_ARGUMENT, "two ciphers are named: %s and %s", (*field)->name,
                       cipher->name);
    *field = cipher;
    return GC_OK;
}

static gc_status store(struct parser *parser, struct gc_match match, char *value)
{
    const struct gc_option *option = match.option;
    char *settings = parser->settings + match.at;
    void *field = settings + option->field;

    if (option->take)
        return option->take(settings, option, value);
    switch (option->kind) {
    case GC_OPTION_FLAG:
        *(bool *)field = option->constant;
        break;
    case GC_OPTION_MODE:
        *(unsigned *)field = option->constant;
        break;
    case GC_OPTION_CIPHER:
        return store_cipher(parser, field, value);
    case GC_OPTION_TEXT:
    case GC_OPTION_FILE:
    case GC_OPTION_DIRECTORY:
        if (option->repeats)
            return append_repeated(parser, field, value);
        *(const char **)field = value;
        break;
    case GC_OPTION_CHOICE:
        return store_choice(field, option, value);
    case GC_OPTION_NUMBER:
    case GC_OPTION_SIZE:
        return store_number(field, option, value);
    case GC_OPTION_REST:
        if (*value == '\0')
            return fail_missing_value(option);
        parser->argv[parser->at] = value; /* drops the flag from -exec=COMMAND */
        *(char ***)field = parser->argv + parser->at;
        parser->at = parser->count;
        break;
    }
    return GC_OK;
}

/* Whether `word` is like -pass=SECRET, which must not become a file name that messages show. */
static bool is_secret_flag(const struct parser *parser, const char *word)
{
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    const struct gc_option *option = gc_option_find(parser->command, name, length).option;

    return name > word && name[length] && option && option->secret;
}

static void note_if_secret(const struct parser *parser, const struct gc_argument *argument)
{
    if (!parser->arguments->concealed && gc_may_hold_secret(argument)) {
        parser->arguments->concealed = argument->text;
        parser->arguments->concealed_position = argument->position;
    }
}

static void review_value(const struct parser *parser, const struct gc_option *option,
                         const char *value, bool separate)
{
    struct gc_argument argument = current(parser, value);
    const char *doubt = gc_doubt_value(&argument, option, separate);

    if (doubt)
        gc_warn("the value of -%s (argument %zu) %s", option->name, argument.position, doubt);
    if (!option->secret)
        note_if_secret(parser, &argument);
}

/* The spellings are those of Go's strconv.ParseBool. */
static gc_status store_boolean(const struct parser *parser, struct gc_match match,
                               const char *value)
{
    static const char *const spellings[] = {"0",     "1",    "f",     "t",    "F",     "T",
                                            "false", "true", "False", "True", "FALSE", "TRUE"};

    for (size_t i = 0; i < GC_COUNT(spellings); i++) {
        if (strcmp(value, spellings[i]) == 0) {
            *(bool *)(parser->settings + match.at + match.option->field) = i % 2;
            return GC_OK;
        }
    }
    return gc_fail(GC_ERR_ARGUMENT, "-%s takes no value but true or false", match.option->name);
}

/* `name` is the argument without its dashes. */
static gc_status parse_flag(struct parser *parser, char *name)
{
    size_t length = strcspn(name, "=");
    struct gc_match match = gc_option_find(parser->command, name, length);
    char *value = name[length] ? name + length + 1 : NULL;

    if (!match.option) {
        match = gc_option_find(parser->command, NULL, 0);
        return match.option && !value ? store(parser, match, name) : fail_unknown(parser);
    }
    if (value && match.option->kind == GC_OPTION_FLAG && parser->command->go_flags)
        return store_boolean(parser, match, value);
    if (!match.option->value_name)
        return value ? gc_fail(GC_ERR_ARGUMENT, "-%s takes no value", match.option->name)
                     : store(parser, match, name);

    bool separate = !value;
    if (separate)
        value = parser->argv[++parser->at];
    if (!value || (!match.option->secret && is_secret_flag(parser, value)))
        return fail_missing_value(match.option);
    review_value(parser, match.option, value, separate);
    gc_status status = match.option->secret ? hide(parser, &value) : GC_OK;
    return status == GC_OK ? store(parser, match, value) : status;
}

static gc_status fail_extra(size_t position, const char *advice)
{
    return gc_fail(GC_ERR_ARGUMENT,
                   "extra argument %zu is not a flag or the value of one (" GC_NOT_SHOWN ")%s",
                   position, advice);
}

gc_status gc_arguments_refuse_operands(const struct gc_arguments *arguments, const char *advice)
{
    return arguments->operands.count > 0 ? fail_extra(arguments->first_operand, advice) : GC_OK;
}

/* Not part of parsing, whose failures have another exit code. An empty operand is valid. */
gc_status gc_arguments_check_go_operands(const struct gc_arguments *arguments,
                                         const struct gc_command *command)
{
    const struct gc_words *operands = &arguments->operands;
    gc_status status = GC_OK;

    if (operands->count > 0 && *operands->words[0])
        status = gc_check_operand(&(struct gc_argument){
            .text = operands->words[0], .position = arguments->first_operand, .command = command});
    if (status == GC_OK && operands->count > 1)
        return gc_fail(GC_ERR_ARGUMENT, "give one file at most, and give it after all the flags");
    return status;
}

static gc_status parse_operand(const struct parser *parser, bool flags_ended)
{
    struct gc_words *operands = &parser->arguments->operands;
    struct gc_argument argument = current(parser, parser->argv[parser->at]);

    gc_status status = flags_ended ? GC_OK : gc_check_operand(&argument);
    if (status != GC_OK)
        return status;
    note_if_secret(parser, &argument);
    if (operands->count == parser->command->max_operands)
        return fail_extra(parser->at + 1, "");
    if (operands->count == 0)
        parser->arguments->first_operand = parser->at + 1;
    return append(parser, operands, parser->argv[parser->at]);
}

/* Go ignores a value, as in -help=true. */
static bool asks_for_help(const struct gc_command *command, const char *name)
{
    size_t length = command->go_flags ? strcspn(name, "=") : strlen(name);

    return (length == 1 || length == 4) && strncmp(name, "help", length) == 0;
}

gc_status gc_options_parse(struct gc_arguments *arguments, void *settings,
                           const struct gc_command *command,
                           const struct gc_command *const *commands, char **argv)
{
    struct parser parser = {.arguments = arguments,
                            .settings = settings,
                            .command = command,
                            .commands = commands,
                            .argv = argv};
    gc_status status = GC_OK;
    bool flags_ended = false;

    *arguments = (struct gc_arguments){.command = argv[0]};
    while (argv[parser.count])
        parser.count++;
    while (status == GC_OK && !arguments->help && ++parser.at < parser.count) {
        char *word = argv[parser.at];
        if (flags_ended || word[0] != '-' || word[1] == '\0') {
            flags_ended |= command->go_flags;
            status = parse_operand(&parser, flags_ended);
            continue;
        }
        char *name = word + (word[1] == '-' ? 2 : 1);
        if (*name == '\0')
            flags_ended = true;
        else if (asks_for_help(command, name))
            arguments->help = true;
        else
            status = parse_flag(&parser, name);
    }
    return status;
}

void gc_arguments_conceal(const struct gc_arguments *arguments)
{
    const char *text = arguments->concealed, *found;

    while (text && (found = strstr(gc_failure(), text)))
        gc_explain("%.*sargument %zu (" GC_NOT_SHOWN ")%s", (int)(found - gc_failure()),
                   gc_failure(), arguments->concealed_position, found + strlen(text));
}

void gc_arguments_release(struct gc_arguments *arguments)
{
    for (size_t i = 0; i < arguments->secrets.count; i++)
        gc_secret_free((void *)arguments->secrets.words[i]);
    for (size_t i = 0; i < arguments->lists.count; i++)
        free((void *)arguments->lists.words[i]);
    free(arguments->secrets.words);
    free(arguments->lists.words);
    free(arguments->operands.words);
    *arguments = (struct gc_arguments){0};
}
