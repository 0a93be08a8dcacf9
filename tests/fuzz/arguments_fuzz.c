#include <string.h>

#include "cmd/command.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_SIZE = 512 };

/* No failure may repeat this, wherever it stands. */
static const char secret[] = "Hunter_2!";

/* Linked in place of the real list, which would take nearly all of the time. */
gc_status __wrap_gc_cipher_list(void (*visit)(void *context, const char *name), void *context);
gc_status __wrap_gc_cipher_list(void (*visit)(void *context, const char *name), void *context)
{
    visit(context, "aes-256-cbc");
    visit(context, "id-smime-alg-CMS3DESwrap");
    return GC_OK;
}

/* A number is within its limits, a choice in its list, and a string can be read. */
static void check_option(const struct gc_option *option, const char *field)
{
    if (option->take)
        return;
    if (option->kind == GC_OPTION_NUMBER || option->kind == GC_OPTION_SIZE) {
        const struct gc_number *number = (const struct gc_number *)field;
        REQUIRE(!number->given || (number->value >= option->min && number->value <= option->max));
    } else if (option->kind == GC_OPTION_CHOICE) {
        REQUIRE(option->choices[*(const unsigned *)field] != NULL);
    } else if (option->kind == GC_OPTION_REST) {
        char **rest = *(char **const *)field;
        REQUIRE(!rest || rest[0][0] != '\0');
    } else if (option->value_name && !option->repeats) {
        const char *text = *(const char *const *)field;
        REQUIRE(!text || strlen(text) <= MAX_SIZE);
    }
}

static void parse(const struct gc_command *command, char **argv)
{
    struct gc_arguments arguments;
    char *settings = calloc(1, command->settings_size + 1);

    REQUIRE(settings);
    if (gc_options_parse(&arguments, settings, command, gc_commands, argv) == GC_OK) {
        REQUIRE(arguments.operands.count <= command->max_operands);
        for (const struct gc_option_group *group = command->groups; group && group->title; group++)
            for (const struct gc_option *option = group->options; option->name; option++)
                check_option(option, settings + group->at + option->field);
    } else {
        REQUIRE(!strstr(gc_failure(), secret));
    }
    gc_arguments_release(&arguments);
    free(settings);
}

/* The input is a command line, with LF or NUL between its arguments. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[MAX_SIZE + 1], *argv[MAX_SIZE + 2] = {text};
    const struct gc_command *command;
    size_t count = 1;

    if (size > MAX_SIZE)
        return 0;
    memcpy(text, data, size);
    text[size] = '\0';
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n' || text[i] == '\0') {
            text[i] = '\0';
            argv[count++] = text + i + 1;
        }
    }
    if (gc_command_find(&command, argv[0]) == GC_OK)
        parse(command, argv);
    else
        REQUIRE(!strstr(gc_failure(), secret));
    return 0;
}
