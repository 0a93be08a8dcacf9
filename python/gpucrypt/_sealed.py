"""The library's reader and writer. Long work goes in pieces, so that Ctrl-C acts between them."""

import os
import threading
import time
from array import array
from collections.abc import Iterable, Iterator

from . import _memory
from ._errors import Error
from ._library import NOSYNC, SYNC, Handle, StrPath, c_path, check, engine, lib
from ._progress import Advance

CHUNK = 64 << 10  # age verifies this much plaintext at a time

Range = tuple[int, int, int]  # as gpucrypt_range: offset in the plaintext, size, address
Stream = int | None  # the cudaStream_t for device memory, or None for host memory

# A call starts and drains the library's pipeline, so pieces are as long as a prompt Ctrl-C allows.
_PIECE_SECONDS = 0.25
_FIRST_PIECE = 128 << 20
_LEAST_PIECE = 16 << 20
_LARGEST_PIECE = 1 << 30


def _pieces(ranges: Iterable[Range], advance: Advance | None) -> Iterator["array[int]"]:
    """Arrays of gpucrypt_range. A range that is too long is split between two chunks."""
    piece, taken, limit = array("Q"), 0, _FIRST_PIECE
    for offset, size, address in ranges:
        while taken + size > limit:
            part = limit - taken
            part = min(size, part + -(offset + part) % CHUNK)
            if part:
                piece.extend((offset, part, address))
            offset, size, address, taken = offset + part, size - part, address + part, taken + part
            started = time.monotonic()
            yield piece
            rate = taken / max(time.monotonic() - started, 1e-6)
            if advance:
                advance(taken)
            limit = min(max(int(rate * _PIECE_SECONDS), _LEAST_PIECE), _LARGEST_PIECE)
            piece, taken = array("Q"), 0
        if size:
            piece.extend((offset, size, address))
            taken += size
    if piece:
        yield piece
        if advance:
            advance(taken)


class Reader:
    """Ranges of a sealed file's plaintext. Any number of threads may read at once."""

    def __init__(self, path: StrPath, keyring: Handle) -> None:
        self.name = os.fsdecode(path)
        with engine().use() as workers, keyring.use() as keys:
            self.handle = Handle(
                self.name,
                lambda out: lib.gpucrypt_reader_open(out, workers, keys, c_path(path)),
                lib.gpucrypt_reader_close,
            )
        with self.handle.use() as reader:
            self.size: int = lib.gpucrypt_reader_size(reader)

    def read(
        self, ranges: Iterable[Range], stream: Stream = None, advance: Advance | None = None
    ) -> None:
        self.handle.require_usable()
        for piece in _pieces(ranges, advance):
            start, count = piece.buffer_info()[0], len(piece) // 3
            with self.handle.use() as reader:
                if stream is None:
                    check(lib.gpucrypt_reader_read(reader, start, count), self.name)
                else:
                    check(lib.gpucrypt_reader_read_cuda(reader, start, count, stream), self.name)

    def read_bytes(self, offset: int, size: int) -> bytes:
        data, address = _memory.unfilled_bytes(size)
        self.read([(offset, size, address)])
        return data


class Writer:
    """Appends to a sealed file, which appears on commit() and not otherwise."""

    def __init__(self, path: StrPath, keyring: Handle, sync: bool | None) -> None:
        self.name = os.fsdecode(path)
        self.size = 0
        self._lock = threading.RLock()
        self._incomplete = False
        flags = 0 if sync is None else SYNC if sync else NOSYNC
        with engine().use() as workers, keyring.use() as keys:
            self.handle = Handle(
                self.name,
                lambda out: lib.gpucrypt_writer_open(out, workers, keys, c_path(path), flags),
                lib.gpucrypt_writer_close,
            )

    def write(
        self,
        spans: Iterable[tuple[int, int]],
        stream: Stream = None,
        advance: Advance | None = None,
    ) -> None:
        """Append each (address, size)."""
        self.handle.require_usable()  # first, since fork() may have copied the lock as held
        with self._lock:
            self._require_complete()
            self._incomplete = True  # the library cannot know of an exception between pieces
            for piece in _pieces(self._placed(spans), advance):
                pairs = piece[: len(piece) // 3 * 2]
                pairs[0::2], pairs[1::2] = piece[2::3], piece[1::3]
                start, count = pairs.buffer_info()[0], len(pairs) // 2
                with self.handle.use() as writer:
                    if stream is None:
                        status = lib.gpucrypt_writer_write(writer, start, count)
                    else:
                        status = lib.gpucrypt_writer_write_cuda(writer, start, count, stream)
                    check(status, self.name)
            self._incomplete = False

    def commit(self) -> None:
        """Make the file appear, and close the writer whether or not that works."""
        self.handle.require_usable()
        with self._lock:
            try:
                self._require_complete()
                with self.handle.use() as writer:
                    check(lib.gpucrypt_writer_commit(writer), self.name)
            finally:
                self.handle.close()

    def _placed(self, spans: Iterable[tuple[int, int]]) -> Iterator[Range]:
        for address, size in spans:
            yield self.size, size, address
            self.size += size

    def _require_complete(self) -> None:
        if self._incomplete:
            raise Error(f"{self.name}: not written, because an earlier write failed")
