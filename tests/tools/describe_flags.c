/*
 * describe-flags FILE: prints the manual or a completion script, with the part between the lines
 * that say BEGIN FLAGS and END FLAGS made afresh from the option tables.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "kernels/base/numbers.h"

/* What a shell should offer for a flag's value, or for operands. */
enum offer { NO_VALUE, NOTHING, FILES, DIRECTORIES, CHOICES, CIPHERS, COMMANDS };

struct format {
    const char *file_name;
    void (*begin)(const struct gc_command *command);
    void (*group)(const char *title); /* or NULL */
    void (*option)(const struct gc_command *command, const struct gc_option *option);
    const char *end;
};

static enum offer value_offer(const struct gc_option *option)
{
    if (option->kind == GC_OPTION_FILE)
        return FILES;
    if (option->kind == GC_OPTION_DIRECTORY)
        return DIRECTORIES;
    if (option->choices)
        return CHOICES;
    return option->value_name ? NOTHING : NO_VALUE;
}

static enum offer operand_offer(const struct gc_command *command)
{
    const char *operands = command->operands ? command->operands : "";
    if (strstr(operands, "FILE") || strstr(operands, "PATH"))
        return FILES;
    if (strstr(operands, "CIPHER"))
        return CIPHERS;
    return strstr(operands, "COMMAND") ? COMMANDS : NOTHING;
}

static void put_choices(const struct gc_option *option, const char *separator)
{
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        printf("%s%s", i > 0 ? separator : "", option->choices[i]);
}

/* For the inside of single quotes. A backslash goes before each of the `special` characters. */
static void put_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            printf("'\\''");
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

/* `Backquoted` words are set in bold. */
static void put_roff(const char *text)
{
    for (bool bold = false; *text; text++) {
        if (*text == '`')
            fputs((bold = !bold) ? "\\fB" : "\\fR", stdout);
        else if (*text == '\\')
            printf("\\e");
        else
            printf("%s%c", *text == '-' ? "\\" : "", *text);
    }
}

static void man_begin(const struct gc_command *command)
{
    printf(".SS gpucrypt %s%s%s", command->name, command->groups ? " [flags]" : "",
           command->operands ? " " : "");
    put_roff(command->operands ? command->operands : "");
    printf("\n");
    put_roff(command->summary);
    printf(".\n");
}

static void man_group(const char *title)
{
    printf(".PP\n.I %s\n", title);
}

static void man_option(const struct gc_command *command, const struct gc_option *option)
{
    (void)command;
    printf(".TP\n\\fB\\-");
    put_roff(option->name);
    printf("\\fR");
    if (option->value_name)
        printf(" \\fI%s\\fR", option->value_name);
    printf("\n\\&");
    put_roff(option->help);
    fputs(option->choices ? ": " : "", stdout);
    put_choices(option, ", ");
    puts(option->repeats ? " (may be repeated)." : ".");
}

static const char *const bash_offers[] = {
    [NO_VALUE] = "",          [NOTHING] = ":nothing",
    [FILES] = ":files",       [DIRECTORIES] = ":directories",
    [CHOICES] = "",           [CIPHERS] = ":ciphers",
    [COMMANDS] = ":commands",
};

static void bash_begin(const struct gc_command *command)
{
    printf("    commands+=(%s)\n    [[ $command != %s ]] || operands=%s flags=(\n", command->name,
           command->name, bash_offers[operand_offer(command)]);
}

static void bash_option(const struct gc_command *command, const struct gc_option *option)
{
    (void)command;
    printf("        [-%s]='%s", option->name, bash_offers[value_offer(option)]);
    put_choices(option, " ");
    printf("'\n");
}

static const char *const zsh_offers[] = {
    [NO_VALUE] = "",
    [NOTHING] = " ",
    [FILES] = "_files",
    [DIRECTORIES] = "_files -/",
    [CHOICES] = "(",
    [CIPHERS] = "_gpucrypt_ciphers",
    [COMMANDS] = "_gpucrypt_commands",
};

static void zsh_begin(const struct gc_command *command)
{
    printf("    commands+=('%s:", command->name);
    put_quoted(command->summary, "");
    printf("')\n    [[ $command != %s ]] || flags=(\n", command->name);
    if (operand_offer(command) != NOTHING)
        printf("        '*:operand:%s'\n", zsh_offers[operand_offer(command)]);
}

static void zsh_option(const struct gc_command *command, const struct gc_option *option)
{
    (void)command;
    if (option->kind == GC_OPTION_CIPHER) {
        printf("        -${^${(f)\"$(_gpucrypt_list)\"}}\n");
        return;
    }
    printf("        '%s-%s[", option->repeats ? "*" : "", option->name);
    put_quoted(option->help, "[]:\\");
    printf("]");
    if (option->value_name) {
        printf(":");
        put_quoted(option->value_name, ":");
        printf(":%s", zsh_offers[value_offer(option)]);
        put_choices(option, " ");
    }
    puts(option->choices ? ")'" : "'");
}

static const char *const fish_offers[] = {
    [NO_VALUE] = "",
    [NOTHING] = " -x",
    [FILES] = " -rF",
    [DIRECTORIES] = " -xa '(__fish_complete_directories)'",
    [CHOICES] = " -xa '",
    [CIPHERS] = " -a '(__gpucrypt_ciphers)'",
    [COMMANDS] = " -a '$__gpucrypt_commands'",
};

static void fish_begin(const struct gc_command *command)
{
    printf("__gpucrypt_command %s '", command->name);
    put_quoted(command->summary, "\\");
    printf("'\n");
    if (operand_offer(command) != NOTHING)
        printf("__gpucrypt_in %s%s\n", command->name, fish_offers[operand_offer(command)]);
}

static void fish_option(const struct gc_command *command, const struct gc_option *option)
{
    printf("__gpucrypt_in %s", command->name);
    if (option->kind == GC_OPTION_CIPHER) {
        printf(" -a '(__gpucrypt_cipher_flags)'\n");
        return;
    }
    printf(" -o %s%s", option->name, fish_offers[value_offer(option)]);
    put_choices(option, " ");
    printf("%s -d '", option->choices ? "'" : "");
    put_quoted(option->help, "\\");
    printf("'\n");
}

static const struct format formats[] = {
    {"gpucrypt.1", man_begin, man_group, man_option, ""},
    {"gpucrypt.bash", bash_begin, NULL, bash_option, "    )\n"},
    {"gpucrypt.zsh", zsh_begin, NULL, zsh_option, "    )\n"},
    {"gpucrypt.fish", fish_begin, NULL, fish_option, ""},
};

static void describe(const struct format *format, const struct gc_command *command)
{
    const char *title = "";

    format->begin(command);
    for (const struct gc_option_group *group = command->groups; group && group->title; group++) {
        if (format->group && strcmp(title, group->title) != 0)
            format->group(group->title);
        title = group->title;
        for (const struct gc_option *option = group->options; option->name; option++)
            format->option(command, option);
    }
    fputs(format->end, stdout);
}

static void rewrite(const struct format *format, FILE *file)
{
    enum { BEFORE, WITHIN, AFTER } place = BEFORE;
    char *line = NULL;
    size_t room = 0;

    while (getline(&line, &room, file) > 0) {
        if (place == WITHIN && strstr(line, "END FLAGS"))
            place = AFTER;
        if (place != WITHIN)
            fputs(line, stdout);
        if (place == BEFORE && strstr(line, "BEGIN FLAGS")) {
            place = WITHIN;
            for (size_t i = 0; gc_commands[i]; i++)
                describe(format, gc_commands[i]);
        }
    }
    free(line);
    if (ferror(file) || place != AFTER)
        errx(1, "cannot find BEGIN FLAGS and END FLAGS in %s", format->file_name);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < GC_COUNT(formats); i++) {
        if (strcmp(basename(argv[1]), formats[i].file_name) != 0)
            continue;
        FILE *file = fopen(argv[1], "r");
        if (!file)
            err(1, "%s", argv[1]);
        rewrite(&formats[i], file);
        if (fclose(file) != 0 || fflush(stdout) != 0 || ferror(stdout))
            err(1, "cannot print %s", argv[1]);
        return 0;
    }
    errx(2, "give the path of the manual or of a completion script");
}
