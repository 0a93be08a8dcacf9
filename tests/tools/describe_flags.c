/* describe-flags: prints the manual's lists of commands and flags, from the option tables. */
#include <stdio.h>
#include <string.h>

#include "cmd/command.h"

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

static void put_option(const struct gc_option *option)
{
    printf(".TP\n\\fB\\-");
    put_roff(option->name);
    printf("\\fR");
    if (option->value_name)
        printf(" \\fI%s\\fR", option->value_name);
    printf("\n\\&");
    put_roff(option->help);
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        printf("%s %s", i == 0 ? ":" : ",", option->choices[i]);
    puts(option->repeats ? " (may be repeated)." : ".");
}

static void put_command(const struct gc_command *command)
{
    const char *title = "";

    printf(".SS gpucrypt %s%s%s", command->name, command->groups ? " [flags]" : "",
           command->operands ? " " : "");
    put_roff(command->operands ? command->operands : "");
    printf("\n");
    put_roff(command->summary);
    printf(".\n");
    for (const struct gc_option_group *group = command->groups; group && group->title; group++) {
        if (strcmp(title, group->title) != 0)
            printf(".PP\n.I %s\n", group->title);
        title = group->title;
        for (const struct gc_option *option = group->options; option->name; option++)
            put_option(option);
    }
}

int main(void)
{
    for (size_t i = 0; gc_commands[i]; i++)
        put_command(gc_commands[i]);
    return fflush(stdout) != 0 || ferror(stdout);
}
