"""Permission to run age plugins, and the way from their questions to the program."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any, Literal

from ._library import check, lib

Kind = Literal["message", "public", "secret", "confirm"]
_KINDS: tuple[Kind, ...] = ("message", "public", "secret", "confirm")  # gpucrypt_prompt_kind


@dataclass(frozen=True)
class Prompt:
    """What a plugin says or asks. `yes` and `no` name the choices to confirm with."""

    __module__ = "gpucrypt"

    kind: Kind
    program: str
    text: str
    yes: str | None
    no: str | None


Prompter = Callable[[Prompt], str | bool | None]
_prompter: ContextVar[Prompter | None] = ContextVar("prompter", default=None)


@contextmanager
def allow_plugins(prompter: Prompter | None = None) -> Iterator[None]:
    """Within the block, on this thread or task, a plugin's key runs age-plugin-NAME from PATH.

    `prompter` answers with a string, with a bool to confirm, or with None to decline.
    """
    token = _prompter.set(prompter or (lambda _: None))
    try:
        yield
    finally:
        _prompter.reset(token)


class _CPrompt(ctypes.Structure):
    _fields_ = (("kind", c_int), *((name, c_char_p) for name in ("program", "text", "yes", "no")))

    def decode(self) -> Prompt:
        program, text, yes, no = (
            value and value.decode(errors="replace")
            for value in (self.program, self.text, self.yes, self.no)
        )
        return Prompt(_KINDS[self.kind], program, text or "", yes or None, no or None)


_CPrompter = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(_CPrompt), c_void_p, c_size_t)


class Relay:
    """Serves one keyring, which it must outlive."""

    def __init__(self) -> None:
        self._callback: Any = None
        self._interruption: BaseException | None = None

    def enable(self, keyring: c_void_p) -> None:
        """Allows plugins if the caller has."""
        prompter = _prompter.get()
        if prompter is not None:
            self._callback = _CPrompter(lambda _, *rest: self._answer(prompter, *rest))
            check(lib.gpucrypt_keyring_allow_plugins(keyring, self._callback, None))

    def raise_interruption(self) -> None:
        """Raises what the prompter raised, which ctypes cannot carry through the library."""
        if self._interruption is not None:
            raise self._interruption

    def _answer(self, prompter: Prompter, prompt: Any, buffer: int, size: int) -> int:
        try:
            answer = None if self._interruption else prompter(prompt.contents.decode())
            if answer is None:
                return 0
            if isinstance(answer, bool):
                answer = "yes" if answer else "no"
            text = answer.encode("utf-8", "surrogateescape")
            if len(text) >= size or b"\0" in text:
                raise ValueError(f"an answer to a plugin must have under {size} bytes, and no NUL")
            ctypes.memmove(buffer, text + b"\0", len(text) + 1)
            return 1
        except BaseException as error:
            self._interruption = error
            return 0
