/* gpucrypt_file.h as a program uses it, against age and age-keygen. */
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/gpucrypt_file.h"
#include "tests/support/library.h"

enum { SIZE = 200001 };

static gpucrypt_engine *engine;
static gpucrypt_keyring *keys; /* the files "key" and "pub" */
static uint8_t plain[SIZE], buffer[2 * SIZE];

static bool shell(const char *line)
{
    return system(line) == 0; /* NOLINT(cert-env33-c): the lines are constants */
}

/* Into `buffer`, with a NUL after it. */
static size_t load(const char *path)
{
    FILE *file = fopen(path, "r");
    CHECK(file);
    size_t size = fread(buffer, 1, sizeof buffer - 1, file);
    CHECK(fclose(file) == 0);
    buffer[size] = '\0';
    return size;
}

static void save(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static gpucrypt_status read_whole(gpucrypt_keyring *keyring, const char *path)
{
    gpucrypt_reader *reader;
    gpucrypt_status status = gpucrypt_reader_open(&reader, engine, keyring, path);

    CHECK((status == GPUCRYPT_OK) == (reader != NULL));
    if (reader) {
        CHECK(gpucrypt_reader_size(reader) == SIZE);
        status = gpucrypt_reader_read(reader, &(gpucrypt_range){0, SIZE, buffer}, 1);
        CHECK(status != GPUCRYPT_OK || memcmp(buffer, plain, SIZE) == 0);
    }
    gpucrypt_reader_close(reader);
    return status;
}

static void buffers_go_both_ways_with_age(void)
{
    void *out;
    size_t size;

    for (unsigned flags = 0; flags <= GPUCRYPT_ARMOR; flags++) {
        SUCCEEDS(gpucrypt_seal(&out, &size, engine, keys, plain, SIZE, flags));
        CHECK((*(char *)out == '-') == flags);
        save("ours", out, size);
        gpucrypt_free(out);
        CHECK(shell("age -d -i key ours | cmp - plain"));

        CHECK(shell(flags ? "age -a -R pub -o theirs plain" : "age -R pub -o theirs plain"));
        SUCCEEDS(gpucrypt_open(&out, &size, engine, keys, buffer, load("theirs")));
        CHECK(size == SIZE && memcmp(out, plain, SIZE) == 0);
        gpucrypt_free(out);
        SUCCEEDS(read_whole(keys, "theirs"));
    }
    SUCCEEDS(gpucrypt_seal(&out, &size, engine, keys, NULL, 0, GPUCRYPT_ARMOR));
    save("ours", out, size);
    gpucrypt_free(out);
    CHECK(shell("age -d -i key ours >back && cmp back /dev/null"));
}

static void statuses_tell_a_forgery_a_bad_format_and_a_missing_key_apart(void)
{
    gpucrypt_keyring *none;
    void *out;

    CHECK(shell("age -R pub -o sealed plain"));
    size_t size = load("sealed");
    buffer[size / 2] ^= 1;
    save("forged", buffer, size);
    REFUSED(gpucrypt_open(&out, &(size_t){0}, engine, keys, buffer, size), AUTH, "chunk 1 ");
    CHECK(!out);
    REFUSED(read_whole(keys, "forged"), AUTH, "forged: chunk 1 ");
    REFUSED(read_whole(keys, "plain"), FORMAT, "plain");
    REFUSED(gpucrypt_open(&out, &size, engine, keys, NULL, 0), FORMAT, "");
    REFUSED(read_whole(keys, "missing"), SYSTEM, "missing");

    gpucrypt_reader *reader;
    CHECK(gpucrypt_reader_open(&reader, engine, keys, "missing") != GPUCRYPT_OK && errno == ENOENT);
    SUCCEEDS(gpucrypt_keyring_create(&none));
    REFUSED(read_whole(none, "sealed"), NO_KEY, "sealed to X25519");
    REFUSED(gpucrypt_seal(&out, &size, engine, none, plain, 1, 0), ARGUMENT, "neither");
    REFUSED(gpucrypt_keyring_add_recipients(none, "age1nonsense"), FORMAT, "characters");
    load("key");
    REFUSED(gpucrypt_keyring_add_identities_file(none, (char *)buffer), ARGUMENT, "secret key");
    CHECK(!strstr(gpucrypt_last_error(), "AGE-SECRET"));
    gpucrypt_keyring_destroy(none);
}

static void keys_of_every_kind_are_taken_as_text(void)
{
    gpucrypt_keyring *keyring;

    CHECK(
        shell("ssh-keygen -q -t ed25519 -N '' -f ed && ssh-keygen -q -t ecdsa -N '' -f ec && "
              "ssh-keygen -q -t rsa -b 2048 -m PEM -N hunter2 -f rsa && cat ec.pub ed.pub >list && "
              "age -R ed.pub -o for-ed plain && age -R rsa.pub -o for-rsa plain"));
    SUCCEEDS(gpucrypt_keyring_create(&keyring));
    for (const char *const *path = (const char *[]){"rsa", "ed", NULL}; *path; path++) {
        load(*path);
        SUCCEEDS(gpucrypt_keyring_add_identities(keyring, (char *)buffer));
    }
    SUCCEEDS(read_whole(keyring, "for-ed"));
    SUCCEEDS(gpucrypt_keyring_set_passphrase(keyring, "hunter2"));
    SUCCEEDS(read_whole(keyring, "for-rsa"));

    CHECK(*gpucrypt_keyring_warnings(keyring) == '\0');
    load("list");
    SUCCEEDS(gpucrypt_keyring_add_recipients(keyring, (char *)buffer));
    CHECK(strstr(gpucrypt_keyring_warnings(keyring), "ECDSA"));
    REFUSED(gpucrypt_seal(&(void *){0}, &(size_t){0}, engine, keyring, plain, 1, 0), ARGUMENT,
            "not both");
    gpucrypt_keyring_destroy(keyring);
}

static gpucrypt_writer *write_all(const char *path)
{
    gpucrypt_writer *writer;

    SUCCEEDS(gpucrypt_writer_open(&writer, engine, keys, path, 0));
    SUCCEEDS(
        gpucrypt_writer_write(writer, (gpucrypt_span[]){{plain, 7}, {plain + 7, SIZE - 7}}, 2));
    return writer;
}

static void a_file_appears_on_commit_and_not_otherwise(void)
{
    save("-", "old", 3);
    gpucrypt_writer_close(write_all("-"));

    gpucrypt_writer *writer = write_all("-");
    REFUSED(gpucrypt_writer_write(writer, &(gpucrypt_span){NULL, 1}, 1), ARGUMENT, "NULL");
    REFUSED(gpucrypt_writer_commit(writer), ARGUMENT, "earlier write");
    gpucrypt_writer_close(writer);

    writer = write_all("-");
    CHECK(load("-") == 3);
    SUCCEEDS(gpucrypt_writer_commit(writer));
    REFUSED(gpucrypt_writer_write(writer, NULL, 0), ARGUMENT, "committed");
    gpucrypt_writer_close(writer);
    CHECK(shell("age -d -i key ./- | cmp - plain"));
    REFUSED(gpucrypt_writer_open(&writer, engine, keys, "key", 0), ARGUMENT, "a key file");
}

static void a_forked_child_cannot_use_or_spoil_a_handle(void)
{
    gpucrypt_writer *writer = write_all("forked");
    gpucrypt_reader *reader;
    int ending;

    SUCCEEDS(gpucrypt_reader_open(&reader, engine, keys, "sealed"));
    REFUSED(gpucrypt_reader_read(reader, &(gpucrypt_range){SIZE, 1, buffer}, 1), ARGUMENT,
            "past the end");
    pid_t child = fork();
    if (child == 0) {
        REFUSED(gpucrypt_reader_read(reader, &(gpucrypt_range){0, 1, buffer}, 1), ARGUMENT, "fork");
        REFUSED(gpucrypt_writer_commit(writer), ARGUMENT, "fork");
        gpucrypt_writer_close(writer);
        gpucrypt_reader_close(reader);
        _exit(0);
    }
    CHECK(waitpid(child, &ending, 0) == child && ending == 0 && access("forked", F_OK) != 0);
    SUCCEEDS(gpucrypt_writer_commit(writer));
    SUCCEEDS(read_whole(keys, "forked"));
    gpucrypt_writer_close(writer);
    gpucrypt_reader_close(reader);
}

static void a_long_write_installs_no_signal_handler(void)
{
    struct sigaction before, after;
    gpucrypt_span spans[64];
    gpucrypt_writer *writer = write_all("long");

    for (size_t i = 0; i < GC_COUNT(spans); i++)
        spans[i] = (gpucrypt_span){plain, SIZE};
    CHECK(sigaction(SIGBUS, NULL, &before) == 0);
    SUCCEEDS(gpucrypt_writer_write(writer, spans, GC_COUNT(spans)));
    SUCCEEDS(gpucrypt_writer_commit(writer));
    gpucrypt_writer_close(writer);
    CHECK(sigaction(SIGBUS, NULL, &after) == 0 && after.sa_handler == before.sa_handler);
    CHECK(
        shell("age -d -i key -o back long && for i in $(seq 65); do cat plain; done | cmp - back"));
}

static int type_pin(void *asked, const gpucrypt_prompt *prompt, char *answer, size_t size)
{
    *(bool *)asked = prompt->kind == GPUCRYPT_PROMPT_SECRET && strcmp(prompt->text, "PIN") == 0;
    return snprintf(answer, size, "1234") > 0;
}

static void a_plugin_runs_only_if_it_is_allowed(void)
{
    const char *identity = "AGE-PLUGIN-MOCK-1DDJHJW4AV0A";
    gpucrypt_keyring *keyring;
    bool asked = false;
    char *path;
    void *sealed;
    size_t size;

    CHECK(asprintf(&path, "%s:%s", GC_TEST_PLUGINS, getenv("PATH")) > 0 &&
          setenv("PATH", path, 1) == 0);
    free(path);
    SUCCEEDS(gpucrypt_keyring_create(&keyring));
    REFUSED(gpucrypt_keyring_add_identities(keyring, identity), UNSUPPORTED, "age-plugin-mock");
    gpucrypt_keyring_destroy(keyring);

    SUCCEEDS(gpucrypt_keyring_create(&keyring));
    SUCCEEDS(gpucrypt_keyring_allow_plugins(keyring, type_pin, &asked));
    SUCCEEDS(gpucrypt_keyring_add_identities(keyring, identity));
    SUCCEEDS(gpucrypt_keyring_add_recipients_of(keyring, keyring));
    SUCCEEDS(gpucrypt_keyring_add_recipients_of(keyring, keys));
    CHECK(setenv("MOCK_SAYS", "request-secret\\nUElO", 1) == 0);
    SUCCEEDS(gpucrypt_seal(&sealed, &size, engine, keyring, plain, SIZE, 0));
    CHECK(asked && unsetenv("MOCK_SAYS") == 0);
    save("by-plugin", sealed, size);
    gpucrypt_free(sealed);
    SUCCEEDS(read_whole(keyring, "by-plugin"));
    CHECK(shell("age -d -i key by-plugin | cmp - plain"));
    gpucrypt_keyring_destroy(keyring);
}

int main(void)
{
    char folder[] = "/tmp/gpucrypt-test-XXXXXX";

    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    check_fill(plain, SIZE, &(uint64_t){3});
    save("plain", plain, SIZE);
    CHECK(shell("age-keygen -o key 2>/dev/null && age-keygen -y key >pub"));
    SUCCEEDS(gpucrypt_engine_open(&engine, "cpu", 0, 3));
    SUCCEEDS(gpucrypt_keyring_create(&keys));
    SUCCEEDS(gpucrypt_keyring_add_identities_file(keys, "key"));
    SUCCEEDS(gpucrypt_keyring_add_recipients_file(keys, "pub"));

    RUN(buffers_go_both_ways_with_age);
    RUN(statuses_tell_a_forgery_a_bad_format_and_a_missing_key_apart);
    RUN(keys_of_every_kind_are_taken_as_text);
    RUN(a_plugin_runs_only_if_it_is_allowed);
    RUN(a_file_appears_on_commit_and_not_otherwise);
    RUN(a_forked_child_cannot_use_or_spoil_a_handle);
    RUN(a_long_write_installs_no_signal_handler);
    gpucrypt_keyring_destroy(keys);
    gpucrypt_engine_close(engine);
    CHECK(shell("rm ./*") && rmdir(folder) == 0);
    return check_end();
}
