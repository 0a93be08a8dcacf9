#include "cmd/args/complete.h"

#include <stdio.h>
#include <string.h>

#include "pinned/secret.h"

/* What the words before the cursor have established. */
struct context {
    const struct gc_command *command;
    const struct gc_option *pending; /* the flag that the next word is a value of */
    bool flags_ended;
};

static const struct gc_option *flag_with_value(const struct context *context, const char *word)
{
    const char *name = word + strspn(word, "-");
    const struct gc_option *option =
        gc_option_find(context->command, name, strcspn(name, "=")).option;

    return name > word && !context->flags_ended && option && option->value_name ? option : NULL;
}

static void pass_word(struct context *context, const char *word)
{
    if (context->pending) {
        /* bash splits -flag=value into three words. */
        if (context->pending->kind != GC_OPTION_REST && strcmp(word, "=") != 0)
            context->pending = NULL;
    } else if (strcmp(word, "--") == 0) {
        context->flags_ended = true;
    } else if (!strchr(word, '=')) {
        context->pending = flag_with_value(context, word);
    }
}

static void offer_cipher(void *prefix, const char *name)
{
    printf("%s%s\n", (const char *)prefix, name);
}

static gc_status offer_commands(const struct gc_command *const *commands)
{
    for (; *commands; commands++)
        printf("%s\t%s\n", (*commands)->name, (*commands)->summary);
    return GC_OK;
}

static gc_status offer_values(const struct gc_option *option)
{
    if (option->kind == GC_OPTION_FILE || option->kind == GC_OPTION_REST)
        puts(":files");
    if (option->kind == GC_OPTION_DIRECTORY)
        puts(":directories");
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        puts(option->choices[i]);
    return GC_OK;
}

static gc_status offer_flags(const struct gc_command *command)
{
    puts("-help\tList the flags");
    for (const struct gc_option_group *group = command->groups; group && group->title; group++)
        for (const struct gc_option *option = group->options; option->name; option++)
            if (option->kind != GC_OPTION_CIPHER)
                printf("-%s\t%s\n", option->name, option->help);
    return gc_option_find(command, NULL, 0).option ? gc_cipher_list(offer_cipher, "-") : GC_OK;
}

static gc_status offer(const struct gc_command *const *commands, const struct context *context,
                       const char *word)
{
    if (!context->command)
        return offer_commands(commands);

    const struct gc_option *option = context->pending;
    if (!option && strchr(word, '='))
        option = flag_with_value(context, word);
    if (option)
        return offer_values(option);
    if (*word == '-' && !context->flags_ended)
        return offer_flags(context->command);

    /* The usage line says what the operands are. */
    const char *operands = context->command->operands ? context->command->operands : "";
    if (strstr(operands, "FILE") || strstr(operands, "PATH"))
        puts(":files");
    else if (strstr(operands, "CIPHER"))
        return gc_cipher_list(offer_cipher, "");
    else if (strstr(operands, "COMMAND"))
        return offer_commands(commands);
    return GC_OK;
}

gc_status gc_complete(const struct gc_command *const *commands, const struct gc_command *fallback)
{
    enum { MAX_LINE = 1 << 16 };
    struct context context = {0};
    char *line = gc_secret_alloc(MAX_LINE);

    if (!line)
        return gc_fail_memory();
    size_t size = fread(line, 1, MAX_LINE, stdin);
    if (ferror(stdin) || size == 0 || size == MAX_LINE || line[size - 1] != '\0') {
        gc_secret_free(line);
        return gc_fail(GC_ERR_ARGUMENT, "cannot read a command line of NUL-terminated words");
    }

    const char *word = line;
    for (const char *next; (next = word + strlen(word) + 1) < line + size; word = next) {
        if (context.command) {
            pass_word(&context, word);
        } else if (word > line) { /* the first word is the program's name */
            const struct gc_command *named = gc_command_named(commands, word);
            context.command = named ? named : fallback;
        }
    }
    gc_status status = offer(commands, &context, word);
    gc_secret_free(line);
    return status;
}
