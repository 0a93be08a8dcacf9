#include "kernels/library/library.h"

gpucrypt_status gc_public_status(gc_status status)
{
    int error = gc_take_errno();

    switch (status) {
    case GC_OK:
        return GPUCRYPT_OK;
    case GC_ERR_ARGUMENT:
        return GPUCRYPT_ERR_ARGUMENT;
    case GC_ERR_UNSUPPORTED:
        return GPUCRYPT_ERR_UNSUPPORTED;
    case GC_ERR_UNAVAILABLE:
        return GPUCRYPT_ERR_UNAVAILABLE;
    case GC_ERR_DEVICE:
        return GPUCRYPT_ERR_DEVICE;
    case GC_ERR_MEMORY:
        return GPUCRYPT_ERR_MEMORY;
    case GC_ERR_AUTH:
        return GPUCRYPT_ERR_AUTH;
    case GC_ERR_FORMAT:
        return GPUCRYPT_ERR_FORMAT;
    case GC_ERR_NO_KEY:
        return GPUCRYPT_ERR_NO_KEY;
    default:
        errno = error;
        return GPUCRYPT_ERR_SYSTEM;
    }
}

const char *gpucrypt_status_text(gpucrypt_status status)
{
    switch (status) {
    case GPUCRYPT_OK:
        return "success";
    case GPUCRYPT_ERR_ARGUMENT:
        return "invalid argument";
    case GPUCRYPT_ERR_UNSUPPORTED:
        return "not supported";
    case GPUCRYPT_ERR_UNAVAILABLE:
        return "no such driver or device";
    case GPUCRYPT_ERR_DEVICE:
        return "the device failed";
    case GPUCRYPT_ERR_MEMORY:
        return "out of memory";
    case GPUCRYPT_ERR_SYSTEM:
        return "system error";
    case GPUCRYPT_ERR_AUTH:
        return "authentication failed";
    case GPUCRYPT_ERR_FORMAT:
        return "bad format";
    case GPUCRYPT_ERR_NO_KEY:
        return "no key fits";
    }
    return "unknown status";
}

const char *gpucrypt_last_error(void)
{
    return gc_failure();
}

const char *gpucrypt_version(void)
{
    return GC_VERSION;
}
