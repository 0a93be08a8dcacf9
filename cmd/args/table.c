#include "cmd/args/table.h"

#include <string.h>

struct gc_match gc_option_find(const struct gc_command *command, const char *name, size_t length)
{
    for (const struct gc_option_group *group = command->groups; group && group->title; group++) {
        for (const struct gc_option *option = group->options; option->name; option++) {
            bool named =
                name && strlen(option->name) == length && memcmp(option->name, name, length) == 0;
            if (option->kind == GC_OPTION_CIPHER ? !name : named)
                return (struct gc_match){option, group->at};
        }
    }
    return (struct gc_match){0};
}

const struct gc_command *gc_command_named(const struct gc_command *const *commands,
                                          const char *name)
{
    while (*commands && strcmp((*commands)->name, name) != 0)
        commands++;
    return *commands;
}
