#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cmd/args/complete.h"
#include "cmd/args/usage.h"
#include "cmd/command.h"
#include "cmd/run/signals.h"
#include "cmd/ui/message.h"
#include "cmd/ui/progress.h"
#include "io/file/descriptor.h"
#include "io/file/text.h"

enum { EXIT_BAD_GO_FLAG = 2 };

static int failure_code = EXIT_FAILURE;

static gc_status set_up_process(void)
{
    /* Keeps secrets out of core dumps. A sandbox that forbids it is no reason to stop. */
    (void)prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);

    gc_status status = gc_occupy_standard_descriptors();
    if (status == GC_OK)
        status = gc_signals_install();
    return status == GC_OK ? gc_progress_install() : status;
}

static gc_status run_command(const struct gc_command *command, char **argv)
{
    struct gc_arguments arguments;
    char **environment = environ; /* setenv() adds a variable to a copy */

    /* CUDA starts faster with one work queue, but needs many to overlap uploads and downloads. */
    if (setenv("CUDA_DEVICE_MAX_CONNECTIONS", command->saturates_gpu ? "32" : "1", 0) != 0)
        return gc_fail_memory();
    void *settings = calloc(1, gc_max(command->settings_size, 1));
    if (!settings)
        return gc_fail_memory();

    gc_status status = gc_options_parse(&arguments, settings, command, gc_commands, argv);
    arguments.environment = environment;
    if (status != GC_OK && command->go_flags)
        failure_code = EXIT_BAD_GO_FLAG;
    if (status == GC_OK && arguments.help)
        gc_usage_flags(stderr, command); /* OpenSSL prints -help on stderr too */
    else if (status == GC_OK)
        status = command->run(settings, &arguments);
    if (status != GC_OK)
        gc_arguments_conceal(&arguments);
    gc_arguments_release(&arguments);
    free(settings);
    return status;
}

/* Maps -h, --help and --version to the commands of those names. */
static const char *command_word(const char *word)
{
    const char *name = word + strspn(word, "-");

    if (strcmp(name, "help") == 0 || strcmp(word, "-h") == 0)
        return "help";
    return strcmp(name, "version") == 0 ? name : word;
}

/* The command that a link named age, age-keygen, gpucrypt-age or the like stands for; or NULL. */
static const struct gc_command *command_of_program(const char *path)
{
    static const struct gc_command *const linked[] = {&gc_age_command, &gc_age_keygen_command,
                                                      NULL};
    const char *name = basename(path);

    return gc_command_named(linked,
                            gc_starts_with(name, "gpucrypt-") ? name + strlen("gpucrypt-") : name);
}

static gc_status run(int argc, char **argv)
{
    const struct gc_command *command = argc > 0 ? command_of_program(argv[0]) : NULL;

    if (command)
        return run_command(command, argv);
    if (argc < 2) {
        gc_usage_commands(stderr, gc_commands);
        return gc_fail(GC_ERR_ARGUMENT, "no command is given");
    }
    if (strcmp(argv[1], "__complete") == 0)
        return gc_complete(gc_commands, &gc_enc_command);
    gc_status status = gc_command_find(&command, command_word(argv[1]));
    return status == GC_OK ? run_command(command, argv + 1) : status;
}

int main(int argc, char **argv)
{
    gc_status status = set_up_process();

    if (status == GC_OK)
        status = run(argc, argv);
    if (status == GC_OK)
        status = gc_flush_stdout();
    if (status != GC_OK) {
        (void)fflush(stdout);
        gc_report_failure();
    }

    /* CUDA's exit handlers must not run beside a thread that is still starting it. */
    _exit(status == GC_OK ? EXIT_SUCCESS : failure_code);
}
