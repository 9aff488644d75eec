"""The engines' errors."""


class EngineError(Exception):
    """Bad game data or usage. The message names the file and the cause."""

    exit_code = 2


class ParseError(EngineError):
    """A cut or corrupt file."""

    def __init__(self, file: str, offset: int, cause: str) -> None:
        super().__init__(file, offset, cause)
        self.file = file
        self.offset = offset
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.file}: offset {self.offset:#x}: {self.cause}"
