"""From a speech event to the length of its recording."""

import struct
from functools import cached_property

from workbench.engine.bully.files.speech import SpeechBank, map_file, read_speech_events
from workbench.engine.core.folder import DataFolder
from workbench.engine.core.layout import Record

_EVENTS, _RECORDINGS = "audio/CONFIG/SpeechDB.bin", "audio/PLAYLIST/Speech.bin"
_EXECUTABLE = "Bully.exe"
_AFTER_LAST_NAME = b"NUM_SPEECH_EVENTS\0"


def event_names(executable: bytes, count: int) -> list[str]:
    """The names are only in the executable: `count` pointers, then one to a closing name.

    Empty if there is no such table to be seen, as in a packed executable.
    """
    import pefile

    try:
        image = pefile.PE(data=executable, fast_load=True)
        base = image.OPTIONAL_HEADER.ImageBase
        closing = base + image.get_rva_from_offset(executable.index(_AFTER_LAST_NAME))
        end = executable.index(struct.pack("<I", closing), 4 * count)
        pointers = struct.unpack_from(f"<{count}I", executable, end - 4 * count)
        return [image.get_string_at_rva(p - base, 64).decode("latin-1").upper() for p in pointers]
    except (pefile.PEFormatError, ValueError, TypeError, AttributeError, struct.error):
        return []


class Voices:
    """Each of the three files may be absent."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    @cached_property
    def _events(self) -> list[Record]:
        path = self._folder.find(_EVENTS)
        return read_speech_events(path.read_bytes(), str(path)) if path else []

    @cached_property
    def _bank(self) -> SpeechBank | None:
        path = self._folder.find(_RECORDINGS)
        return SpeechBank(map_file(path), str(path)) if path else None

    @cached_property
    def event_names(self) -> list[str]:
        path = self._folder.find(_EXECUTABLE)
        return event_names(path.read_bytes(), len(self._events)) if path and self._events else []

    def takes(self, event: int, voice: int, line: int) -> list[tuple[int, int]]:
        """The line and recording of each take. A negative line means any."""
        takes = self._events[event].takes if 0 <= event < len(self._events) else []
        return [
            (take.line, take.recording)
            for take in takes
            if take.voice == voice and (line < 0 or take.line == line)
        ]

    def seconds(self, recording: int) -> float | None:
        return self._bank.milliseconds(recording) / 1000 if self._bank else None
