"""The syntax tree.

Lua stamps an instruction with the line of the last token that was read when it was emitted. To
give the same debug information, a node keeps the line of each token after which code can appear.
Chains of operators and suffixes are flat lists, so that the tree is no deeper than the nesting.
"""

from __future__ import annotations

from typing import NamedTuple


class Literal(NamedTuple):
    value: bool | float | str | None
    line: int


class Name(NamedTuple):
    name: str
    line: int


class Parenthesised(NamedTuple):
    inner: Expression
    line: int


class Unary(NamedTuple):
    operator: str
    operand: Expression


class Operation(NamedTuple):
    operator: str
    line: int
    right: Expression


class Binary(NamedTuple):
    """Each operation takes the result so far as its left side."""

    first: Expression
    operations: list[Operation]


class ExpressionList(NamedTuple):
    items: list[Expression]
    comma_lines: list[int]


class Index(NamedTuple):
    key: Expression
    line: int


class Call(NamedTuple):
    method: Literal | None
    arguments: ExpressionList
    open_line: int
    close_line: int


class Suffixed(NamedTuple):
    first: Expression
    suffixes: list[Index | Call]


class Field(NamedTuple):
    """A list item has no key. `line` is that of the separator before the field."""

    line: int
    key: Index | None
    is_named: bool
    equals_line: int
    value: Expression


class Constructor(NamedTuple):
    line_before: int
    fields: list[Field]
    line: int


class FunctionBody(NamedTuple):
    parameters: list[str]
    is_vararg: bool
    body: Block
    first_line: int
    last_line: int


Expression = Literal | Name | Parenthesised | Unary | Binary | Suffixed | Constructor | FunctionBody


class Block(NamedTuple):
    """`line` is that of the block's last token, or of the one before an empty block."""

    statements: list[Statement]
    line: int


class Do(NamedTuple):
    body: Block


class Local(NamedTuple):
    names: list[str]
    line: int
    values: ExpressionList


class LocalFunction(NamedTuple):
    name: str
    function: FunctionBody


class NamedFunction(NamedTuple):
    target: Expression
    function: FunctionBody


class Assignment(NamedTuple):
    targets: list[Expression]
    equals_line: int
    values: ExpressionList


class CallStatement(NamedTuple):
    call: Suffixed


class If(NamedTuple):
    branches: list[tuple[Expression, Block]]
    otherwise: Block | None


class While(NamedTuple):
    line: int
    condition: Expression
    do_line: int
    body: Block


class Repeat(NamedTuple):
    body: Block
    condition: Expression


class NumericFor(NamedTuple):
    line: int
    name: str
    bounds: list[Expression]
    body: Block
    end_line: int


class GenericFor(NamedTuple):
    line: int
    names: list[str]
    values: ExpressionList
    body: Block
    end_line: int


class Return(NamedTuple):
    line: int
    values: ExpressionList


class Break(NamedTuple):
    line: int


Statement = (
    Do
    | Local
    | LocalFunction
    | NamedFunction
    | Assignment
    | CallStatement
    | If
    | While
    | Repeat
    | NumericFor
    | GenericFor
    | Return
    | Break
)
