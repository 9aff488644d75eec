"""Lua 5.0 with 32-bit float numbers, as Bully has it. docs/lua.md describes these names."""

from workbench.engine.lua.budget import Limits
from workbench.engine.lua.bytecode.chunk import dump
from workbench.engine.lua.errors import LimitExceeded, LoadError, LuaError
from workbench.engine.lua.loading import compile_source
from workbench.engine.lua.numbers import f32
from workbench.engine.lua.state import Lua
from workbench.engine.lua.values import (
    Coroutine,
    Function,
    LightUserdata,
    Table,
    Value,
    is_true,
    to_number,
    to_text,
    type_name,
)

__all__ = [
    "Coroutine",
    "Function",
    "LightUserdata",
    "LimitExceeded",
    "Limits",
    "LoadError",
    "Lua",
    "LuaError",
    "Table",
    "Value",
    "compile_source",
    "dump",
    "f32",
    "is_true",
    "to_number",
    "to_text",
    "type_name",
]
