/*
 * libgpucrypt: authenticated files and buffers, in age's format. `gpucrypt open` and `age -d` read
 * what this writes, and the reverse. The rules of gpucrypt.h for threads and the process hold here.
 *
 * After GPUCRYPT_ERR_SYSTEM, errno is the system's error, or 0 if there is none. A function that
 * makes a handle sets it to NULL when it fails.
 */
#ifndef GPUCRYPT_FILE_H
#define GPUCRYPT_FILE_H

#include <gpucrypt.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * The keys for sealing (recipients, or else a passphrase) and for opening (identities and a
 * passphrase). Fill it from one thread; after that, any number may use it.
 */
typedef struct gpucrypt_keyring gpucrypt_keyring;

gpucrypt_status gpucrypt_keyring_create(gpucrypt_keyring **keyring);

/* Wipes the keys. Readers and writers that were opened with them go on. NULL is harmless. */
void gpucrypt_keyring_destroy(gpucrypt_keyring *keyring);

/*
 * Each takes what `gpucrypt seal -R` or `gpucrypt open -i` takes, as text or as a file: age, SSH
 * and PEM keys, one or many. An identity that is itself encrypted is unlocked, when it is first
 * needed, by the keyring's passphrase. Post-quantum keys need OpenSSL 3.5, or else a plugin. No
 * message repeats a key.
 */
gpucrypt_status gpucrypt_keyring_add_recipients(gpucrypt_keyring *keyring, const char *text);
gpucrypt_status gpucrypt_keyring_add_recipients_file(gpucrypt_keyring *keyring, const char *path);
gpucrypt_status gpucrypt_keyring_add_identities(gpucrypt_keyring *keyring, const char *text);
gpucrypt_status gpucrypt_keyring_add_identities_file(gpucrypt_keyring *keyring, const char *path);

/*
 * Adds the recipient of each identity in `owner`, as `gpucrypt seal -i` does. The two may be one
 * keyring, unless it needs a passphrase to unlock those identities.
 */
gpucrypt_status gpucrypt_keyring_add_recipients_of(gpucrypt_keyring *keyring,
                                                   gpucrypt_keyring *owner);

/* What a plugin says to the user. The texts have no control characters. */
typedef enum gpucrypt_prompt_kind {
    GPUCRYPT_PROMPT_MESSAGE = 0, /* needs no answer */
    GPUCRYPT_PROMPT_PUBLIC = 1,
    GPUCRYPT_PROMPT_SECRET = 2, /* such as a PIN */
    GPUCRYPT_PROMPT_CONFIRM = 3 /* the answer is "yes" or "no" */
} gpucrypt_prompt_kind;

typedef struct gpucrypt_prompt {
    gpucrypt_prompt_kind kind;
    const char *program, *text;
    const char *yes, *no; /* the names of the choices to confirm with; `no` may be NULL */
} gpucrypt_prompt;

/* Puts a string of less than `size` bytes in `answer` and returns 1, or returns 0 to decline. */
typedef int gpucrypt_prompter(void *context, const gpucrypt_prompt *prompt, char *answer,
                              size_t size);

/*
 * Lets the keys that are added from now on run age-plugin-NAME, from an absolute entry of PATH, as
 * a child process. Otherwise a plugin's key is GPUCRYPT_ERR_UNSUPPORTED. `prompter` is called on
 * the thread that seals or opens, and must not use this keyring; NULL declines every question.
 */
gpucrypt_status gpucrypt_keyring_allow_plugins(gpucrypt_keyring *keyring,
                                               gpucrypt_prompter *prompter, void *context);

/* It is copied, and must not be empty. A file is sealed to recipients or to it, never to both. */
gpucrypt_status gpucrypt_keyring_set_passphrase(gpucrypt_keyring *keyring, const char *passphrase);

/*
 * With a GCM key, the keyring seals and opens chunked AES-GCM (https://c2sp.org/chunked-encryption)
 * in place of age, and may have no recipients. The key is 16 or 32 random bytes, never a password,
 * and is copied. The file is as for `gpucrypt seal -gcm-key`: a sealed one is opened at once, by
 * the identities and the passphrase that the keyring has by then.
 */
gpucrypt_status gpucrypt_keyring_set_gcm_key(gpucrypt_keyring *keyring, const void *key,
                                             size_t size);
gpucrypt_status gpucrypt_keyring_set_gcm_key_file(gpucrypt_keyring *keyring, const char *path);

/* As -context, but any bytes. They are copied. A wrong key or context is GPUCRYPT_ERR_NO_KEY. */
gpucrypt_status gpucrypt_keyring_set_gcm_context(gpucrypt_keyring *keyring, const void *context,
                                                 size_t size);

/* A line for each key that was skipped as unusable among usable ones; "" if there was none. */
const char *gpucrypt_keyring_warnings(const gpucrypt_keyring *keyring);

/* Flags for sealing. */
#define GPUCRYPT_ARMOR 1u  /* write ASCII armor; for gpucrypt_seal() */
#define GPUCRYPT_SYNC 2u   /* as the command's -sync; for writers */
#define GPUCRYPT_NOSYNC 4u /* as its -nosync */

/*
 * Each turns a whole message in host memory into a new buffer, for gpucrypt_free(). Opening takes
 * armor too, and gives nothing unless all of the message is authentic.
 */
gpucrypt_status gpucrypt_seal(void **out, size_t *out_size, gpucrypt_engine *engine,
                              gpucrypt_keyring *keyring, const void *in, size_t size,
                              unsigned flags);
gpucrypt_status gpucrypt_open(void **out, size_t *out_size, gpucrypt_engine *engine,
                              gpucrypt_keyring *keyring, const void *in, size_t size);

/* Wipes and frees such a buffer. NULL is harmless. */
void gpucrypt_free(void *buffer);

/* Random access to the plaintext of a sealed file. Any number of threads may read at once. */
typedef struct gpucrypt_reader gpucrypt_reader;

/* `size` bytes of plaintext from `offset`, and where they go. Nothing need be aligned. */
typedef struct gpucrypt_range {
    uint64_t offset;
    size_t size;
    void *memory;
} gpucrypt_range;

/*
 * Checks the header and the tag of the final chunk, so that a file which was cut short fails here.
 * The file must be seekable. An armored one is decoded into memory, up to 256 MiB.
 */
gpucrypt_status gpucrypt_reader_open(gpucrypt_reader **reader, gpucrypt_engine *engine,
                                     gpucrypt_keyring *keyring, const char *path);

/* Close it before its engine. NULL is harmless. */
void gpucrypt_reader_close(gpucrypt_reader *reader);

/* The size of the plaintext. */
uint64_t gpucrypt_reader_size(const gpucrypt_reader *reader);

/*
 * Fills each range, reading only the chunks (64 KiB; 16 for GCM) that the ranges touch. The ranges
 * lie within the plaintext, in any order; they may overlap there, but not in memory. After a
 * failure, each byte of their memory is as it was, or zero, or verified plaintext.
 */
gpucrypt_status gpucrypt_reader_read(gpucrypt_reader *reader, const gpucrypt_range *ranges,
                                     size_t count);

/*
 * The same into the memory of one CUDA device, whatever the engine's back end. That device verifies
 * and decrypts, so the plaintext never lies in host memory. The work follows what is queued on
 * `stream`, which is as for gpucrypt_transform_cuda(), and is complete when the call returns.
 */
gpucrypt_status gpucrypt_reader_read_cuda(gpucrypt_reader *reader, const gpucrypt_range *ranges,
                                          size_t count, void *stream);

/*
 * Appends to a new sealed file, which appears, whole, on commit and not otherwise. It serves one
 * call at a time. After a write has failed, every write and the commit fail too.
 */
typedef struct gpucrypt_writer gpucrypt_writer;

typedef struct gpucrypt_span {
    const void *memory;
    size_t size;
} gpucrypt_span;

/* `path` is treated as the command treats -out, but "-" is a file of that name. */
gpucrypt_status gpucrypt_writer_open(gpucrypt_writer **writer, gpucrypt_engine *engine,
                                     gpucrypt_keyring *keyring, const char *path, unsigned flags);

/* Appends the spans in order. They need not be aligned, and are free again on return. */
gpucrypt_status gpucrypt_writer_write(gpucrypt_writer *writer, const gpucrypt_span *spans,
                                      size_t count);

/*
 * The same from the memory of one CUDA device, which encrypts them once the work that is queued on
 * `stream` is done. Calls for host memory and for different devices may be mixed.
 */
gpucrypt_status gpucrypt_writer_write_cuda(gpucrypt_writer *writer, const gpucrypt_span *spans,
                                           size_t count, void *stream);

/* Writes the final chunk, and creates or atomically replaces the file. Only close may follow. */
gpucrypt_status gpucrypt_writer_commit(gpucrypt_writer *writer);

/* Discards whatever was not committed. Close it before its engine. NULL is harmless. */
void gpucrypt_writer_close(gpucrypt_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
