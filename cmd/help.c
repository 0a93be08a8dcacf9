/* `gpucrypt help`, and the text of every -help. */
#include <string.h>

#include "cmd/command.h"

enum { HELP_COLUMN = 22 };

static void describe_commands(FILE *stream)
{
    fputs("Usage: gpucrypt COMMAND [flags]\n\nCommands:\n", stream);
    for (size_t i = 0; gc_commands[i]; i++)
        fprintf(stream, "  %-9s %s\n", gc_commands[i]->name, gc_commands[i]->summary);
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

void gc_command_describe(FILE *stream, const struct gc_command *command)
{
    const char *title = "";

    if (!command) {
        describe_commands(stream);
        return;
    }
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

static gc_status run(void *settings, const struct gc_arguments *arguments)
{
    const struct gc_command *command = NULL;
    gc_status status = GC_OK;

    (void)settings;
    if (arguments->operands.count > 0)
        status = gc_command_find(&command, arguments->operands.words[0]);
    if (status == GC_OK)
        gc_command_describe(stdout, command);
    return status;
}

const struct gc_command gc_help_command = {
    .name = "help",
    .summary = "List the commands, or the flags of one",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .run = run,
};
