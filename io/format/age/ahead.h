/*
 * The public-key work of many headers, in batches: age's side of struct gc_key_work. It covers
 * X25519, ssh-ed25519 and ssh-rsa stanzas. The rest are done file by file.
 */
#ifndef GC_AGE_AHEAD_H
#define GC_AGE_AHEAD_H

#include "io/format/age/age.h"

/* Sealing. A file's preparation is what gc_age_seal() takes. */
size_t gc_age_sealing_size(const struct gc_age_key *recipients);
GC_CHECKED gc_status gc_age_prepare_sealing(const struct gc_preparations *many,
                                            const struct gc_age_key *recipients);

/* Opening. A file's preparation is a trial of the identities on its stanzas. */
struct gc_age_trial;

size_t gc_age_trial_size(const struct gc_age_keyring *identities);

/* Notes what is to be tried. It unlocks the identities that opening the header would unlock. */
void gc_age_trial_begin(struct gc_age_trial *trial, const struct gc_age_header *header,
                        struct gc_age_keyring *identities);
GC_CHECKED gc_status gc_age_try_many(const struct gc_preparations *many,
                                     const struct gc_age_params *params);

/* The file key that was found, which no MAC has confirmed yet; or NULL. The trial may be NULL. */
const uint8_t *gc_age_trial_result(const struct gc_age_trial *trial);

#endif
