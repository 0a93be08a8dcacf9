#include "io/format/age/plugin/process.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_END, WRITE_END };
enum { NOTICE_MS = 5000, GRACE_MS = 1000 };

/* A relative or empty entry would run whatever lies in the current directory. */
gc_status gc_plugin_find(char path[PATH_MAX], const char *program)
{
    struct stat file;

    for (const char *entry = secure_getenv("PATH"), *end; entry && *entry;
         entry = end + (*end != '\0')) {
        end = strchrnul(entry, ':');
        if (*entry == '/' &&
            snprintf(path, PATH_MAX, "%.*s/%s", (int)(end - entry), entry, program) < PATH_MAX &&
            stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0)
            return GC_OK;
    }
    return gc_fail(GC_ERR_UNSUPPORTED, "%s is not installed: no absolute entry of PATH has it",
                   program);
}

/* There is no time limit, since a plugin may be waiting for a touch or a PIN. */
static ssize_t read_output(void *cookie, char *bytes, size_t size)
{
    struct gc_plugin_process *process = cookie;
    struct pollfd output = {.fd = process->output[READ_END], .events = POLLIN};

    if (!process->was_slow && TEMP_FAILURE_RETRY(poll(&output, 1, NOTICE_MS)) == 0) {
        process->was_slow = true;
        gc_plugin_tell(&process->link, "still waiting for it");
    }
    return TEMP_FAILURE_RETRY(read(output.fd, bytes, size));
}

/*
 * We keep the pipe's other end open too, so that no SIGPIPE can reach a program that uses the
 * library. If the pipe is full, and the plugin has left or is talking, it will never be read.
 */
static ssize_t write_input(void *cookie, const char *bytes, size_t size)
{
    const struct gc_plugin_process *process = cookie;
    struct pollfd ends[] = {{.fd = process->input[WRITE_END], .events = POLLOUT},
                            {.fd = process->output[READ_END], .events = POLLIN}};

    for (size_t done = 0; done < size;) {
        if (TEMP_FAILURE_RETRY(poll(ends, 2, -1)) < 0 || !ends[0].revents)
            return 0;
        ssize_t count = write(ends[0].fd, bytes + done, size - done);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return 0;
        done += count > 0 ? (size_t)count : 0;
    }
    return (ssize_t)size;
}

/* Each of these returns 0 or an errno. */

/* Inherited descriptors stay open, since a plugin may be told to read a secret from one. */
static int arrange_files(posix_spawn_file_actions_t *files, const struct gc_plugin_process *process)
{
    const char *debug = getenv("AGEDEBUG");

    int error = posix_spawn_file_actions_adddup2(files, process->input[READ_END], STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(files, process->output[WRITE_END], STDOUT_FILENO);
    if (!error && !(debug && strcmp(debug, "plugin") == 0))
        error = posix_spawn_file_actions_addopen(files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    return error ? error : posix_spawn_file_actions_addchdir_np(files, "/");
}

static int arrange_signals(posix_spawnattr_t *attributes)
{
    sigset_t none, usual;

    sigemptyset(&none);
    usual = none;
    sigaddset(&usual, SIGINT);
    sigaddset(&usual, SIGPIPE);
    sigaddset(&usual, SIGXFSZ);
    int error = posix_spawnattr_setsigmask(attributes, &none);
    if (!error)
        error = posix_spawnattr_setsigdefault(attributes, &usual);
    return error ? error
                 : posix_spawnattr_setflags(attributes,
                                            POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static int spawn(struct gc_plugin_process *process, char *path, const char *argument)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    pid_t child;

    int error = posix_spawn_file_actions_init(&files);
    if (error)
        return error;
    if (!(error = posix_spawnattr_init(&attributes))) {
        if (!(error = arrange_files(&files, process)) && !(error = arrange_signals(&attributes)) &&
            !(error = posix_spawn(&child, path, &files, &attributes,
                                  (char *[]){path, (char *)argument, NULL}, environ)))
            process->child = child;
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static bool open_pipes(struct gc_plugin_process *process)
{
    if (pipe2(process->input, O_CLOEXEC) != 0)
        return false;
    process->has_pipes = pipe2(process->output, O_CLOEXEC) == 0;
    if (!process->has_pipes) {
        close(process->input[READ_END]);
        close(process->input[WRITE_END]);
    }
    return process->has_pipes;
}

/* With our buffers, since file keys and PINs pass through them. */
static FILE *open_stream(struct gc_plugin_process *process, bool writing)
{
    FILE *stream = fopencookie(process, writing ? "w" : "r",
                               (cookie_io_functions_t){.read = read_output, .write = write_input});

    if (stream && setvbuf(stream, process->buffers[writing], _IOFBF, BUFSIZ) != 0) {
        (void)fclose(stream);
        return NULL;
    }
    return stream;
}

gc_status gc_plugin_start(struct gc_plugin_process *process, const char *argument)
{
    char path[PATH_MAX];

    gc_status status = gc_plugin_find(path, process->link.program);
    if (status != GC_OK)
        return status;
    if (!open_pipes(process))
        return gc_fail_errno("cannot make a pipe for %s", path);
    int error = spawn(process, path, argument);
    close(process->output[WRITE_END]);
    if ((errno = error) || fcntl(process->input[WRITE_END], F_SETFL, O_NONBLOCK) != 0)
        return gc_fail_errno("cannot run %s", path);

    process->link.in = open_stream(process, false);
    process->link.out = open_stream(process, true);
    return process->link.in && process->link.out ? GC_OK : gc_fail_memory();
}

/* As in age, the exit status does not matter, and SIGINT asks the plugin to clean up and leave. */
static void reap(pid_t child)
{
    if (waitpid(child, NULL, WNOHANG) != 0 || kill(child, SIGINT) != 0)
        return;
    for (int pause = 1; pause < GRACE_MS; pause *= 2) {
        (void)poll(NULL, 0, pause);
        if (waitpid(child, NULL, WNOHANG) != 0)
            return;
    }
    if (kill(child, SIGKILL) == 0)
        (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

void gc_plugin_stop(struct gc_plugin_process *process)
{
    /* Each message was flushed, or has failed already. */
    if (process->link.out)
        (void)fclose(process->link.out);
    if (process->link.in)
        (void)fclose(process->link.in);
    if (process->has_pipes) {
        close(process->input[READ_END]);
        close(process->input[WRITE_END]);
        close(process->output[READ_END]);
    }
    if (process->child > 0)
        reap(process->child);
}
