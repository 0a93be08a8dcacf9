/* The flags of `gpucrypt enc`. */
#ifndef GC_ENC_FLAGS_H
#define GC_ENC_FLAGS_H

#include "cmd/run/flags.h"

enum gc_enc_print { GC_PRINT_NOTHING, GC_PRINT_AND_GO_ON, GC_PRINT_AND_STOP };

struct gc_enc_settings {
    struct gc_run_options run;
    const struct gc_cipher *cipher;
    enum gc_direction direction;
    bool unnamed; /* no cipher flag was given; `cipher` is then "null" */
    bool list, none, nopad, bitsliced;
    bool base64, one_line, zlib;
    const char *key, *iv, *salt; /* in hex */
    const char *digest;
    bool pbkdf2, nosalt, header;
    struct gc_number rounds, salt_size;
    enum gc_enc_print print;
    const char *random_file;
};

extern const struct gc_option_group gc_enc_groups[];

#endif
