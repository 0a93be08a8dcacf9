#include "cmd/args/usage.h"

#include <string.h>

enum { HELP_COLUMN = 22 };

void gc_usage_commands(FILE *stream, const struct gc_command *const *commands)
{
    fputs("Usage: gpucrypt COMMAND [flags]\n\nCommands:\n", stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nAs in OpenSSL, `gpucrypt aes-256-cbc` stands for `gpucrypt enc -aes-256-cbc`, and\n"
          "`gpucrypt base64` for `gpucrypt enc -a`. `gpucrypt help COMMAND` lists its flags.\n",
          stream);
}

static void describe_option(FILE *stream, const struct gc_option *option)
{
    int width =
        fprintf(stream, " -%s %s", option->name, option->value_name ? option->value_name : "");

    fprintf(stream, "%*s%s", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->help);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        fprintf(stream, "%s %s", i == 0 ? ":" : ",", option->choices[i]);
    fputs(option->repeats ? " (may be repeated)\n" : "\n", stream);
}

void gc_usage_flags(FILE *stream, const struct gc_command *command)
{
    const char *title = "";

    fprintf(stream, "Usage: gpucrypt %s%s%s%s\n%s.\n", command->name,
            command->groups ? " [flags]" : "", command->operands ? " " : "",
            command->operands ? command->operands : "", command->summary);
    for (const struct gc_option_group *group = command->groups; group && group->title; group++) {
        if (strcmp(title, group->title) != 0)
            fprintf(stream, "\n%s:\n", group->title);
        title = group->title;
        for (const struct gc_option *option = group->options; option->name; option++)
            describe_option(stream, option);
    }
}
