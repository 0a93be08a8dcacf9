"""The package's exceptions. Failures of the system are OSError, and wrong arguments ValueError."""


class Error(Exception):
    """The base of the exceptions below."""

    __module__ = "gpucrypt"


class AuthenticationError(Error):
    """The key fits, but the data was forged, damaged or cut short."""

    __module__ = "gpucrypt"


class FormatError(Error, ValueError):
    """Not a sealed file, a key or a safetensors file, or a malformed one."""

    __module__ = "gpucrypt"


class NoKeyError(Error):
    """No identity, passphrase or GCM key that was given fits."""

    __module__ = "gpucrypt"


class DeviceError(Error):
    """A GPU failed, or this build or machine cannot use one."""

    __module__ = "gpucrypt"
