/*
 * Flags are rows of tables. The same rows drive parsing, -help, completion and the manual's flag
 * lists. A row stores its value in a struct of settings, which starts zeroed:
 *
 *     {"iter", "N", "Use PBKDF2 with N rounds", GC_NUMBER(struct settings, rounds, 1, INT_MAX)},
 */
#ifndef GC_TABLE_H
#define GC_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/catalogue/cipher.h"

enum gc_option_kind {
    GC_OPTION_FLAG,      /* no value; stores `constant` in a bool */
    GC_OPTION_MODE,      /* no value; stores `constant` in an enum */
    GC_OPTION_CIPHER,    /* no value; the row stands for every cipher's name */
    GC_OPTION_TEXT,      /* stores a string */
    GC_OPTION_FILE,      /* stores a string that names a file */
    GC_OPTION_DIRECTORY, /* stores a string that names a directory */
    GC_OPTION_CHOICE,    /* stores an index of `choices` in an enum */
    GC_OPTION_NUMBER,    /* written as in C, so 010 is 8 */
    GC_OPTION_SIZE,      /* decimal or 0x, and K, M, G or T for a power of 1024 */
    GC_OPTION_REST,      /* stores the remaining arguments: at least one, unparsed, then NULL */
};

struct gc_number {
    uint64_t value;
    bool given;
};

struct gc_words {
    const char **words;
    size_t count;
};

struct gc_option {
    const char *name;       /* without the dash; NULL ends a table */
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    enum gc_option_kind kind;
    unsigned constant;
    size_t field;               /* an offset into the settings */
    const char *const *choices; /* ends with NULL */
    uint64_t min, max;
    bool repeats; /* every string is kept, in a struct gc_words; otherwise the last one wins */
    bool secret;  /* the string moves to secret memory, and is blanked in the process's arguments */

    /* If set, it is called in place of storing anything. */
    gc_status (*take)(void *settings, const struct gc_option *option, const char *value);
};

/* The remaining fields of a row. Each compiles only if the member has the type that its kind
 * stores. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and members */
#define GC_STORE(kind_, S, member, T) \
    .kind = (kind_), .field = _Generic(((S *)0)->member, T: offsetof(S, member))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
#define GC_FLAG(S, m) GC_STORE(GC_OPTION_FLAG, S, m, bool), .constant = true
#define GC_UNFLAG(S, m) GC_STORE(GC_OPTION_FLAG, S, m, bool), .constant = false
#define GC_MODE(S, m, value) GC_STORE(GC_OPTION_MODE, S, m, unsigned), .constant = (value)
#define GC_ANY_CIPHER(S, m) GC_STORE(GC_OPTION_CIPHER, S, m, const struct gc_cipher *)
#define GC_TEXT(S, m) GC_STORE(GC_OPTION_TEXT, S, m, const char *)
#define GC_SECRET(S, m) GC_TEXT(S, m), .secret = true
#define GC_FILE(S, m) GC_STORE(GC_OPTION_FILE, S, m, const char *)
#define GC_DIRECTORY(S, m) GC_STORE(GC_OPTION_DIRECTORY, S, m, const char *)
#define GC_TEXTS(S, m) GC_STORE(GC_OPTION_TEXT, S, m, struct gc_words), .repeats = true
#define GC_FILES(S, m) GC_STORE(GC_OPTION_FILE, S, m, struct gc_words), .repeats = true
#define GC_REST(S, m) GC_STORE(GC_OPTION_REST, S, m, char **)
#define GC_CHOICE(S, m, names) GC_STORE(GC_OPTION_CHOICE, S, m, unsigned), .choices = (names)
#define GC_NUMBER(S, m, low, high) \
    GC_STORE(GC_OPTION_NUMBER, S, m, struct gc_number), .min = (low), .max = (high)
#define GC_SIZE(S, m, low, high) \
    GC_STORE(GC_OPTION_SIZE, S, m, struct gc_number), .min = (low), .max = (high)

/* A table as one command uses it. Adjacent groups with one title share a heading. */
struct gc_option_group {
    const char *title; /* NULL ends a list of groups */
    const struct gc_option *options;
    size_t at; /* where the table's struct lies within the command's settings */
};

struct gc_arguments;

struct gc_command {
    const char *name;
    const char *summary;  /* one line, with no full stop */
    const char *operands; /* as the usage line shows them, or NULL */
    size_t max_operands;
    const struct gc_option_group *groups; /* or NULL */
    size_t settings_size;
    bool saturates_gpu; /* asks CUDA for all its work queues, at the cost of a slower start */
    bool go_flags; /* as in Go: an operand ends the flags, -flag=false works, a bad flag exits 2 */

    /* Returns a failure without printing it. main() then flushes stdout and calls _exit(). */
    gc_status (*run)(void *settings, const struct gc_arguments *arguments);
};

/* A row, and the offset of its table's struct within the command's settings. */
struct gc_match {
    const struct gc_option *option; /* NULL if there is no such row */
    size_t at;
};

/* Looks up the first `length` bytes of `name`. A NULL name finds the GC_OPTION_CIPHER row. */
struct gc_match gc_option_find(const struct gc_command *command, const char *name, size_t length);

/* Returns the command of that name in a list that ends with NULL, or NULL. */
const struct gc_command *gc_command_named(const struct gc_command *const *commands,
                                          const char *name);

#endif
