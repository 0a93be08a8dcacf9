/*
 * Wraps a file key in a header and unwraps it again. The result is the key of the payload, which
 * gc_transfer_run() then takes through the rest of the file. All calls are thread-safe.
 */
#ifndef GC_AGE_ENVELOPE_H
#define GC_AGE_ENVELOPE_H

#include "io/format/age/key.h"
#include "kernels/job/key.h"

enum { GC_AGE_FRESH_SIZE = GC_AGE_FILE_KEY_SIZE + GC_AGE_NONCE_SIZE };

/*
 * Makes all that comes before the first chunk, in memory that the caller frees whatever the result.
 * A passphrase must be the only recipient. `prepared` is NULL, or serves this one file:
 * GC_AGE_FRESH_SIZE random bytes, which are the file key and the nonce, and then for each recipient
 * the gc_age_part_size() bytes that wrap it.
 */
GC_CHECKED gc_status gc_age_seal(struct gc_key **payload_key, uint8_t **header, size_t *header_size,
                                 const struct gc_age_key *recipients, const uint8_t *prepared);

/* Of a struct gc_age_agreement, or of the body of an ssh-rsa stanza; 0 for other recipients. */
size_t gc_age_part_size(const struct gc_age_key *recipient);

/*
 * The first step of opening: offers the header to each identity in turn, plugins last.
 * GC_ERR_NO_KEY says whom the file is sealed to, or why a plugin failed. The caller wipes the file
 * key whatever the result.
 */
GC_CHECKED gc_status gc_age_find_file_key(uint8_t file_key[GC_AGE_FILE_KEY_SIZE],
                                          const struct gc_age_header *header,
                                          const struct gc_age_key *identities);

/* The second step, however the file key was found: verifies the MAC and derives the key. */
GC_CHECKED gc_status gc_age_payload_key(struct gc_key **payload_key,
                                        const struct gc_age_header *header,
                                        const uint8_t file_key[GC_AGE_FILE_KEY_SIZE]);

/* Both steps. */
GC_CHECKED gc_status gc_age_open(struct gc_key **payload_key, const struct gc_age_header *header,
                                 const struct gc_age_key *identities);

/* Refuses a recipient that cannot join the others. A plugin's labels are known only on sealing. */
GC_CHECKED gc_status gc_age_check_mix(const struct gc_age_key *recipients,
                                      const struct gc_age_key *another);

/* Refuses a header with a stanza of this scheme that no key could open. */
GC_CHECKED gc_status gc_age_check(const struct gc_age_header *header,
                                  const struct gc_age_scheme *scheme);

/* Whether some key could open it with no plugin. */
bool gc_age_has_known_stanza(const struct gc_age_header *header);

/* Lists the types of the stanzas, as "X25519 (2), ssh-rsa". Returns whether some need a plugin. */
enum { GC_AGE_DESCRIPTION_SIZE = 512 };
bool gc_age_describe(char text[GC_AGE_DESCRIPTION_SIZE], const struct gc_age_header *header);

#endif
