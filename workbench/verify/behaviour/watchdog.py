"""Stops a recreation that loops for ever."""

import ctypes
import threading
from typing import Self

PATIENCE = 15.0  # seconds for one call, which may be the one that numba compiles in


class Stuck(BaseException):
    """Not an Exception, so that the recreation's own handlers let it through."""


class Watchdog:
    """While `call` is not None and stays the same, the watched thread is in one Python call."""

    def __init__(self) -> None:
        self.call: object = None
        self._watched = threading.get_ident()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        seen = None
        while not self._done.wait(PATIENCE):
            if seen is not None and seen is self.call:
                # Unlike a signal, this works on Windows and off the main thread.
                raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in(ctypes.c_ulong(self._watched), ctypes.py_object(Stuck))
            seen = self.call
