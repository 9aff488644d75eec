"""The root of the engines' errors."""


class EngineError(Exception):
    """Bad game data or usage. The message names the file and the cause."""

    exit_code = 2
