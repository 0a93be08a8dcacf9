/* Asking for passphrases in age's words, which scripts that drive it through a terminal wait for.
 */
#ifndef GC_AGE_PROMPTS_H
#define GC_AGE_PROMPTS_H

#include "io/format/age/keyring.h"

/* Each gives a string for gc_secret_free(), whatever the result. */
GC_CHECKED gc_status gc_age_ask_passphrase(char **passphrase);

/* Asks twice. If the answer is empty, it makes up a passphrase and shows it on the terminal. */
GC_CHECKED gc_status gc_age_ask_new_passphrase(char **passphrase);

gc_age_asker gc_age_ask_to_unlock;

#endif
