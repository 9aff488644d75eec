"""Bytecode as text, one instruction a line."""

from collections.abc import Iterator

from workbench.engine.lua.bytecode.instructions import (
    FIRST_CONSTANT,
    JUMPS,
    RK_IN_B,
    RK_IN_C,
    WITH_BX,
    Op,
)
from workbench.engine.lua.bytecode.prototype import Constant, Prototype, chunk_name
from workbench.engine.lua.numbers import format_number

_NAMED_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\", 9: "\\t", 10: "\\n", 13: "\\r"}
_ESCAPES = {code: f"\\{code:03}" for code in (*range(32), *range(127, 256))} | _NAMED_ESCAPES


def listing(proto: Prototype, label: str = "main") -> Iterator[str]:
    """The function and those inside it, which are labelled by their path: `main.0.2`."""
    where = f"{chunk_name(proto.source).translate(_ESCAPES)}:{proto.line_defined}"
    yield f"function {label} <{where}>"
    yield (
        f"parameters {proto.parameter_count}{'+' * proto.is_vararg}, "
        f"registers {proto.register_count}, upvalues {proto.upvalue_count}, "
        f"constants {len(proto.constants)}, instructions {len(proto.code)}"
    )
    for pc, (op, a, b, c) in enumerate(proto.code):
        line = f"[{proto.line_at(pc) or '-'}]"
        operands = f"{a} {b}" if op in WITH_BX or op in JUMPS else f"{a} {b} {c}"
        remark = " ".join(_remarks(proto, pc, label))
        yield f"{pc + 1:6}  {line:7}{op.name:10}{operands:13}{remark and '; '}{remark}".rstrip()
    for index, child in enumerate(proto.children):
        yield ""
        yield from listing(child, f"{label}.{index}")


def _remarks(proto: Prototype, pc: int, label: str) -> Iterator[str]:
    op, _, b, c = proto.code[pc]
    if op is Op.LOADK:
        yield _literal(proto.constants[b])
    elif op in (Op.GETGLOBAL, Op.SETGLOBAL):
        yield str(proto.constants[b]).translate(_ESCAPES)
    elif op in (Op.GETUPVAL, Op.SETUPVAL) and proto.upvalue_names:
        yield proto.upvalue_names[b].translate(_ESCAPES)
    elif op is Op.CLOSURE:
        yield f"{label}.{b}"
    elif op in JUMPS:
        yield f"to {pc + b + 2}"
    elif op in RK_IN_C:
        operands = (b, c) if op in RK_IN_B else (c,)
        if max(operands) >= FIRST_CONSTANT:
            for operand in operands:
                index = operand - FIRST_CONSTANT
                yield "-" if index < 0 else _literal(proto.constants[index])


def _literal(value: Constant) -> str:
    if isinstance(value, str):
        return f'"{value.translate(_ESCAPES)}"'
    return "nil" if value is None else format_number(value)
