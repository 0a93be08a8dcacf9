#include "kernels/operations/raw_key.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "kernels/pubkey/curve_columns.h"

EVP_PKEY_CTX *gc_raw_key_importer(const char *type)
{
    EVP_PKEY_CTX *importer = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);

    if (importer && EVP_PKEY_fromdata_init(importer) == 1)
        return importer;
    EVP_PKEY_CTX_free(importer);
    return NULL;
}

EVP_PKEY *gc_raw_key_import(EVP_PKEY_CTX *importer, const uint8_t *private_half,
                            const uint8_t *public_half)
{
    OSSL_PARAM halves[] = {OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END}, *next = halves;
    EVP_PKEY *key = NULL;

    if (private_half)
        *next++ = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, (void *)private_half,
                                                    GC_CURVE_SIZE);
    if (public_half)
        *next = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, (void *)public_half,
                                                  GC_CURVE_SIZE);
    int selection = private_half ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
    if (importer && EVP_PKEY_fromdata(importer, &key, selection, halves) == 1)
        return key;
    EVP_PKEY_free(key);
    return NULL;
}
