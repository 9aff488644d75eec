"""What loading and running a script can raise."""

from typing import TYPE_CHECKING

from workbench.engine.core.errors import EngineError

if TYPE_CHECKING:
    from workbench.engine.lua.values import Value


class LoadError(EngineError):
    """A syntax error, or bytecode that is damaged or of another dialect."""


class LuaError(EngineError):
    """An error that `pcall` catches.

    `level` says whose position goes before the message: 0 is the function that raised it and 1
    its caller. The position is filled in where the error is caught, and `level` becomes None.
    """

    exit_code = 1

    def __init__(self, value: "Value", level: int | None = 1) -> None:
        super().__init__()
        self.value = value
        self.level = level
        self.traceback = ""

    def __str__(self) -> str:
        return self.value if isinstance(self.value, str) else "(error object is not a string)"


class LimitExceeded(LuaError):
    """A script used up its steps, time or memory. No script can catch this."""


class OperationError(LuaError):
    """An operation of the language failed, as opposed to a library function."""

    def __init__(self, message: str) -> None:
        super().__init__(message, level=0)


class OperandError(OperationError):
    """An operand has the wrong type. `operand` counts from 0 within the instruction."""

    def __init__(self, action: str, type_name: str, operand: int | None) -> None:
        super().__init__(f"attempt to {action} a {type_name} value")
        self.action = action
        self.type_name = type_name
        self.operand = operand


class ArgumentError(LuaError):
    """A library function refuses its argument `number`, which counts from 1."""

    def __init__(self, number: int, reason: str) -> None:
        super().__init__(f"bad argument #{number} ({reason})")
        self.number = number
        self.reason = reason
