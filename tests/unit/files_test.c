/* What inputs, outputs and signals promise their callers, beyond what the commands can show. */
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/run/signals.h"
#include "io/file/input.h"
#include "io/file/output.h"
#include "io/file/temporary.h"
#include "tests/support/check.h"

static const struct gc_output_options defaults;

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool holds(const char *path, const char *text)
{
    char bytes[64] = "";
    int fd = open(path, O_RDONLY);

    CHECK(fd >= 0 && read(fd, bytes, sizeof bytes - 1) >= 0 && close(fd) == 0);
    return strcmp(bytes, text) == 0;
}

static gc_status finish(struct gc_output *output, const char *text)
{
    CHECK_OK(output->sink->write(output->sink, (const uint8_t *)text, strlen(text)));
    gc_status status = gc_output_commit(output);
    gc_output_release(output);
    return status;
}

static void peeked_bytes_stay_unread(void)
{
    struct gc_input input;
    const uint8_t *peeked;
    uint8_t bytes[16];
    size_t got;

    put("digits", "0123456789");
    int shared = open("digits", O_RDONLY);
    CHECK(lseek(shared, 1, SEEK_SET) == 1);
    CHECK_OK(gc_input_adopt(&input, dup(shared), "digits"));
    CHECK_OK(gc_source_peek(input.source, 4, &peeked, &got));
    CHECK(got == 4 && memcmp(peeked, "1234", 4) == 0 && gc_input_remaining(&input) == 9);
    gc_source_skip(input.source, 1);
    CHECK_OK(gc_source_peek(input.source, 1000, &peeked, &got));
    CHECK(got == 8 && memcmp(peeked, "23456789", 8) == 0 && gc_input_position(&input) == 2);

    CHECK_OK(gc_input_seek(&input, 3));
    CHECK_OK(gc_source_peek(input.source, 2, &peeked, &got));
    CHECK_OK(gc_source_read(input.source, bytes, 3, &got));
    CHECK(got == 3 && memcmp(bytes, "345", 3) == 0);
    CHECK_OK(gc_source_peek(input.source, 2, &peeked, &got));
    gc_input_close(&input);
    CHECK(lseek(shared, 0, SEEK_CUR) == 6 && close(shared) == 0);
}

static void *cancel(void *input)
{
    gc_input_cancel(input);
    return NULL;
}

static void a_waiting_read_can_be_cancelled(void)
{
    struct gc_input input;
    pthread_t thread;
    uint8_t bytes[4];
    size_t got;
    int ends[2];

    CHECK(pipe(ends) == 0 && write(ends[1], "ab", 2) == 2);
    CHECK_OK(gc_input_adopt(&input, ends[0], "pipe"));
    CHECK(!gc_input_is_seekable(&input) && !gc_input_is_idle(&input));
    CHECK_OK(gc_source_read_some(input.source, bytes, sizeof bytes, &got));
    CHECK(got == 2 && gc_input_is_idle(&input));
    CHECK(pthread_create(&thread, NULL, cancel, &input) == 0);
    CHECK(gc_source_read(input.source, bytes, sizeof bytes, &got) == GC_ERR_SYSTEM);
    CHECK(pthread_join(thread, NULL) == 0 && close(ends[1]) == 0);
    gc_input_close(&input);
}

static void an_entry_is_replaced_and_never_written_through(void)
{
    const struct stat like = {.st_mode = 04751, .st_mtim = {1234567890, 5}};
    const struct gc_output_options options = {.like = &like};
    const char *const leaves[] = {"soft", "hard", "fifo", "free"};

    put("target", "old");
    CHECK(symlink("target", "soft") == 0 && link("target", "hard") == 0);
    CHECK(mkfifo("fifo", 0600) == 0);
    for (size_t i = 0; i < sizeof leaves / sizeof *leaves; i++) {
        struct gc_output output;
        struct stat made;

        CONTEXT("%s", leaves[i]);
        CHECK_OK(gc_output_open_entry(&output, AT_FDCWD, leaves[i], leaves[i], &options));
        CHECK_OK(finish(&output, "new"));
        CHECK(lstat(leaves[i], &made) == 0 && made.st_mode == (S_IFREG | 0751));
        CHECK(made.st_mtime == like.st_mtime && holds(leaves[i], "new") && holds("target", "old"));
    }
}

static void a_secret_is_private_and_replaces_nothing(void)
{
    const struct gc_output_options options = {.secret = true};
    struct gc_output first, second;
    struct stat made;

    CHECK_OK(gc_output_open(&first, "key", &options));
    CHECK_OK(gc_output_open(&second, "key", &options));
    CHECK_OK(finish(&first, "first"));
    CHECK(finish(&second, "second") == GC_ERR_SYSTEM);
    CHECK(gc_output_open(&second, "key", &options) == GC_ERR_SYSTEM);
    CHECK(strstr(gc_failure(), "File exists"));
    CHECK(stat("key", &made) == 0 && made.st_mode == (S_IFREG | 0600) && holds("key", "first"));
}

static void a_private_file_may_replace_a_public_one(void)
{
    const struct gc_output_options options = {.private = true};
    const char *const paths[] = {"new-seed", "old-seed", "linked-seed"};

    put("old-seed", "old");
    put("linked-seed", "old");
    CHECK(chmod("old-seed", 0644) == 0 && chmod("linked-seed", 0644) == 0);
    CHECK(link("linked-seed", "seed-link") == 0);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        struct gc_output output;
        struct stat made;

        CONTEXT("%s", paths[i]);
        CHECK_OK(gc_output_open(&output, paths[i], &options));
        CHECK(output.replaced_size == (i == 0 ? 0 : strlen("old")));
        CHECK_OK(finish(&output, "seed"));
        CHECK(stat(paths[i], &made) == 0 && made.st_mode == (S_IFREG | 0600));
        CHECK(holds(paths[i], "seed"));
    }
}

static void plain_paths_have_no_special_names(void)
{
    const struct gc_output_options options = {.plain_path = true};
    struct gc_output output;
    struct gc_input input;
    char path[32];

    CHECK_OK(gc_output_open(&output, "-", &options));
    CHECK_OK(finish(&output, "dash"));
    CHECK_OK(gc_input_open_plain_path(&input, "-"));
    CHECK(gc_input_is_seekable(&input) && gc_input_remaining(&input) == strlen("dash"));
    gc_input_close(&input);

    int fd = open("-", O_RDWR | O_APPEND | O_CLOEXEC);
    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    CHECK(gc_input_open(&input, path) != GC_OK);
    CHECK(gc_output_open(&output, path, &defaults) != GC_OK);
    CHECK_OK(gc_input_open_plain_path(&input, path));
    gc_input_close(&input);
    CHECK_OK(gc_output_open(&output, path, &options));
    CHECK_OK(finish(&output, "es"));
    CHECK(holds("-", "dashes") && close(fd) == 0);
}

static void temporary_names_are_told_from_similar_ones(void)
{
    CHECK(gc_is_temporary_name(".gpucrypt-0123456789abcdef"));
    CHECK(gc_is_temporary_name(".fuse_hidden0000000200000001"));
    CHECK(gc_is_temporary_name(".nfs0000000000a1b2c300000001"));
    CHECK(!gc_is_temporary_name(".gpucrypt-0123456789abcdef.enc"));
    CHECK(!gc_is_temporary_name(".gpucrypt-my-own-notes.txt"));
    CHECK(!gc_is_temporary_name(".nfs"));
}

_Noreturn static void *replace_for_ever(void *path)
{
    const struct gc_output_options options = {.hooks = &gc_signal_hooks, .sync = GC_SYNC_NEVER};

    for (;;) {
        struct gc_output output;
        CHECK_OK(gc_output_open(&output, path, &options));
        CHECK_OK(finish(&output, "whole"));
    }
}

_Noreturn static void commit_until_signalled(unsigned microseconds)
{
    pthread_t thread;

    CHECK_OK(gc_signals_install());
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&thread, NULL, replace_for_ever, "busy/out") == 0);
    usleep(microseconds);
    kill(getpid(), SIGTERM);
    sleep(60);
    _exit(0);
}

static void a_signal_waits_for_the_commits_of_all_threads(void)
{
    for (unsigned round = 0; round < 50; round++) {
        int status;

        CHECK(mkdir("busy", 0700) == 0);
        put("busy/out", "whole");
        pid_t child = fork();
        if (child == 0)
            commit_until_signalled(100 * round);
        CHECK(waitpid(child, &status, 0) == child);
        CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
        CHECK(holds("busy/out", "whole") && unlink("busy/out") == 0 && rmdir("busy") == 0);
    }
}

static void a_reservation_is_cut_to_what_was_filled(void)
{
    struct gc_output output;
    struct stat made;

    CHECK_OK(gc_output_open(&output, "reserved", &defaults));
    CHECK(gc_output_begin_mapping(&output));
    gc_status status = gc_output_reserve(&output, 1 << 20);
    CHECK(status == GC_OK || status == GC_ERR_UNSUPPORTED);
    CHECK(pwrite(output.fd, "head", 4, 0) == 4);
    gc_output_confirm(&output, 4);
    CHECK_OK(gc_output_end_mapping(&output, GC_OK));
    CHECK_OK(finish(&output, "tail"));
    CHECK(stat("reserved", &made) == 0 && made.st_size == 8 && holds("reserved", "headtail"));
}

static int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *walk)
{
    (void)stat, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/gpucrypt-test-XXXXXX";

    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    RUN(a_signal_waits_for_the_commits_of_all_threads);
    RUN(peeked_bytes_stay_unread);
    RUN(a_waiting_read_can_be_cancelled);
    RUN(an_entry_is_replaced_and_never_written_through);
    RUN(a_secret_is_private_and_replaces_nothing);
    RUN(a_private_file_may_replace_a_public_one);
    RUN(plain_paths_have_no_special_names);
    RUN(temporary_names_are_told_from_similar_ones);
    RUN(a_reservation_is_cut_to_what_was_filled);
    CHECK(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
    return check_end();
}
