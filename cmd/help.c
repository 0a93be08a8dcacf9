#include "cmd/args/usage.h"
#include "cmd/command.h"

static gc_status run(void *settings, const struct gc_arguments *arguments)
{
    const struct gc_command *command;

    (void)settings;
    if (arguments->operands.count == 0) {
        gc_usage_commands(stdout, gc_commands);
        return GC_OK;
    }
    gc_status status = gc_command_find(&command, arguments->operands.words[0]);
    if (status == GC_OK)
        gc_usage_flags(stdout, command);
    return status;
}

const struct gc_command gc_help_command = {
    .name = "help",
    .summary = "List the commands, or the flags of one",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .run = run,
};
