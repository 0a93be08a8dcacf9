"""Addresses of Python's buffers, so that the library reads and fills them with no copy."""

import ctypes
import mmap
import os
import re
from ctypes import byref, c_int, c_size_t, c_ssize_t, c_void_p, py_object
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import Buffer

_HUGE_PAGE = 2 << 20
_MFD_CLOEXEC = 1
_FIELD_NAMES = re.compile(":[^:]*:")  # in the format of a buffer of structs
_PyBuffer = c_void_p * 10  # Py_buffer, of the stable ABI; its first member is the address

# Prototypes of our own, since other packages set the types of ctypes.pythonapi's attributes.
_get_buffer = ctypes.PYFUNCTYPE(c_int, py_object, c_void_p, c_int)(
    ("PyObject_GetBuffer", ctypes.pythonapi)
)
_release_buffer = ctypes.PYFUNCTYPE(None, c_void_p)(("PyBuffer_Release", ctypes.pythonapi))
_new_bytes = ctypes.PYFUNCTYPE(py_object, c_void_p, c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)
_libc = ctypes.CDLL(None, use_errno=True)
_libc.madvise.argtypes = (c_void_p, c_size_t, c_int)


def view_of(data: "Buffer") -> memoryview:
    """Refuses an array of Python objects, whose buffer holds only their addresses."""
    view = memoryview(data)
    if "O" in view.format and "O" in _FIELD_NAMES.sub("", view.format):
        raise TypeError("an array of dtype object holds references, not data; convert it to bytes")
    return view


def contiguous(data: "Buffer") -> memoryview:
    """The bytes of `data` in C order. They are copied only if they do not lie that way."""
    view = view_of(data)
    return view if view.c_contiguous else memoryview(view.tobytes())


def address(data: bytes | memoryview) -> int:
    """Where contiguous data starts. It stays there while the caller holds `data`."""
    buffer = _PyBuffer()
    _get_buffer(data, byref(buffer), 0)
    start: int = buffer[0] or 0
    _release_buffer(byref(buffer))
    return start


def prefer_huge_pages(start: int, size: int) -> None:
    """Filling fresh memory otherwise takes a page fault for every 4 KiB."""
    if size >= 2 * _HUGE_PAGE:
        skip = -start % mmap.PAGESIZE
        # Only advice: it fails, harmlessly, on a kernel without transparent huge pages.
        _libc.madvise(start + skip, (size - skip) & -mmap.PAGESIZE, mmap.MADV_HUGEPAGE)


def unfilled_bytes(size: int) -> tuple[bytes, int]:
    """A new bytes object and its address. Fill it before anything else sees it."""
    data: bytes = _new_bytes(None, size)
    start = address(data)
    prefer_huge_pages(start, size)
    return data, start


def anonymous_file() -> int:
    """The descriptor of a new file in memory. conda's Python lacks os.memfd_create()."""
    descriptor: int = _libc.memfd_create(b"gpucrypt", _MFD_CLOEXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor
