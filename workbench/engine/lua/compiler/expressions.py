"""Code for expressions."""

from collections.abc import Callable

from workbench.engine.lua.bytecode.instructions import LARGEST_BX, LIST_BATCH, Op
from workbench.engine.lua.compiler import syntax
from workbench.engine.lua.compiler.assembler import Assembler
from workbench.engine.lua.compiler.operands import (
    Called,
    Compared,
    Computed,
    Keyword,
    Operand,
    Operands,
    Pooled,
    Register,
    Stored,
)
from workbench.engine.lua.compiler.scopes import Scopes

# In the B or C of a call, a count is stored plus one, and 0 means "all".
ALL_VALUES = 0

_ARITHMETIC = {"+": Op.ADD, "-": Op.SUB, "*": Op.MUL, "/": Op.DIV, "^": Op.POW}
_COMPARISONS = {"==": Op.EQ, "~=": Op.EQ, "<": Op.LT, ">": Op.LT, "<=": Op.LE, ">=": Op.LE}


class Expressions:
    def __init__(
        self, out: Assembler, scopes: Scopes, closure: Callable[[syntax.FunctionBody], Operand]
    ) -> None:
        self._out = out
        self._scopes = scopes
        self._closure = closure
        self.operands = Operands(out, scopes)

    def evaluate(self, node: syntax.Expression) -> Operand:
        match node:
            case syntax.Literal(value, line):
                self._out.line = line
                if value is None or isinstance(value, bool):
                    return Operand(Keyword(value))
                return Operand(Pooled(self._out.constant(value)))
            case syntax.Name(name, line):
                self._out.line = line
                return self._variable(name)
            case syntax.Suffixed(first, suffixes):
                operand = self.evaluate(first)
                for suffix in suffixes:
                    operand = self._suffix(operand, suffix)
                return operand
            case syntax.Binary(first, operations):
                operand = self.evaluate(first)
                for operation in operations:
                    operand = self._binary(operand, operation)
                return operand
            case syntax.Parenthesised(inner, line):
                operand = self.evaluate(inner)
                self._out.line = line
                self.operands.fetch(operand)
                return operand
            case syntax.Unary(operator, inner):
                return self._unary(operator, self.evaluate(inner))
            case syntax.Constructor():
                return self._constructor(node)
            case syntax.FunctionBody():
                return self._closure(node)

    def evaluate_list(self, values: syntax.ExpressionList) -> Operand | None:
        """Puts all but the last in consecutive registers, and returns the last."""
        for item, line in zip(values.items, values.comma_lines, strict=False):
            operand = self.evaluate(item)
            self._out.line = line
            self.operands.to_next_register(operand)
        return self.evaluate(values.items[-1]) if values.items else None

    def spread(self, last: Operand | None) -> bool:
        """Ends a list of values. True if it ends in a call, whose results all count."""
        if last and isinstance(last.place, Called):
            last.place.draft.c = ALL_VALUES
            return True
        if last:
            self.operands.to_next_register(last)
        return False

    def _variable(self, name: str) -> Operand:
        match self._scopes.find(name):
            case (Op.MOVE, register):
                return Operand(Register(register))
            case (op, upvalue):
                return Operand(Stored(op, upvalue))
        return Operand(Stored(Op.GETGLOBAL, self._out.constant(name)))

    def _key(self, index: syntax.Index) -> Operand:
        key = self.evaluate(index.key)
        self.operands.settle(key)
        self._out.line = index.line
        return key

    def _suffix(self, operand: Operand, suffix: syntax.Index | syntax.Call) -> Operand:
        if isinstance(suffix, syntax.Call):
            return self._call(operand, suffix)
        table = self.operands.to_any_register(operand)
        return Operand(Stored(Op.GETTABLE, table, self.operands.to_rk(self._key(suffix))))

    def _call(self, function: Operand, call: syntax.Call) -> Operand:
        out, operands = self._out, self.operands
        if call.method:
            name = self.evaluate(call.method)
            receiver = operands.to_any_register(function)
            operands.release(function.place)
            base = out.reserve(2)
            out.emit(Op.SELF, base, receiver, operands.to_rk(name))
            operands.release(name.place)
        else:
            base = operands.to_next_register(function)
        last = self.evaluate_list(call.arguments)
        out.line = call.close_line
        arguments = ALL_VALUES if self.spread(last) else out.free_register - base
        draft = out.emit(Op.CALL, base, arguments, 2)
        draft.line = call.open_line
        out.free_register = base + 1
        return Operand(Called(draft))

    def _unary(self, operator: str, operand: Operand) -> Operand:
        if operator == "not":
            self.operands.negate(operand)
            return operand
        place = self.operands.settle(operand)
        value = self._out.proto.constants[place.number] if isinstance(place, Pooled) else None
        if isinstance(value, float):
            return Operand(Pooled(self._out.constant(-value)))
        register = self.operands.to_any_register(operand)
        self.operands.release(operand.place)
        return Operand(Computed(self._out.emit(Op.UNM, 0, register)))

    def _binary(self, left: Operand, operation: syntax.Operation) -> Operand:
        operator, self._out.line, right_side = operation
        if operator in ("and", "or"):
            return self._short_circuit(left, operator == "or", right_side)
        if operator == "..":
            return self._concatenation(left, right_side)
        b = self.operands.to_rk(left)
        right = self.evaluate(right_side)
        c = self.operands.to_rk(right)
        self.operands.release(right.place, left.place)
        if operator in _ARITHMETIC:
            return Operand(Computed(self._out.emit(_ARITHMETIC[operator], 0, b, c)))
        if operator.startswith(">"):
            b, c = c, b
        jump = self._out.branch(_COMPARISONS[operator], int(operator != "~="), b, c)
        return Operand(Compared(self._out.code[-2], jump))

    def _short_circuit(self, left: Operand, decisive: bool, node: syntax.Expression) -> Operand:
        self.operands.exit_if(decisive, left)
        self._out.land(left.exits[not decisive])
        right = self.evaluate(node)
        self.operands.fetch(right)
        early = left.exits[decisive]
        early += right.exits[decisive]
        right.exits = (right.exits[False], early) if decisive else (early, right.exits[True])
        return right

    def _concatenation(self, left: Operand, node: syntax.Expression) -> Operand:
        first = self.operands.to_next_register(left)
        right = self.evaluate(node)
        place = self.operands.settle(right)
        if isinstance(place, Computed) and place.draft.op is Op.CONCAT:
            place.draft.b = first
            self.operands.release(left.place)
            return right
        last = self.operands.to_next_register(right)
        self.operands.release(right.place, left.place)
        return Operand(Computed(self._out.emit(Op.CONCAT, 0, first, last)))

    def _constructor(self, node: syntax.Constructor) -> Operand:
        out = self._out
        out.line = node.line_before
        table = out.reserve()
        creation = out.emit(Op.NEWTABLE, table)
        items = 0
        held: Operand | None = None
        # An item is held back until it is known not to be the last, which may be a call.
        for field in node.fields:
            out.line = field.line
            if held:
                self.operands.to_next_register(held)
                held = None
                if items % LIST_BATCH == 0:
                    self._store_items(Op.SETLIST, table, items)
            if field.key:
                self._store_field(table, field.key, field)
            else:
                held = self.evaluate(field.value)
                items += 1
                out.limit(items, LARGEST_BX + 1, "items in a constructor")
        out.line = node.line
        if held or items % LIST_BATCH:
            self._store_items(Op.SETLISTO if self.spread(held) else Op.SETLIST, table, items)
        creation.b = _size_hint(items)
        creation.c = sum(field.is_named for field in node.fields).bit_length()
        return Operand(Register(table))

    def _store_items(self, op: Op, table: int, count: int) -> None:
        self._out.emit(op, table, count - 1)
        self._out.free_register = table + 1

    def _store_field(self, table: int, index: syntax.Index, field: syntax.Field) -> None:
        free_register = self._out.free_register
        key = self._key(index)
        self._out.line = field.equals_line
        key_operand = self.operands.to_rk(key)
        value_operand = self.operands.to_rk(self.evaluate(field.value))
        self._out.emit(Op.SETTABLE, table, key_operand, value_operand)
        self._out.free_register = free_register


def _size_hint(count: int) -> int:
    """NEWTABLE's B: the count, rounded up to three bits of mantissa under an exponent."""
    exponent = 0
    while (mantissa := -(-count >> exponent)) >= 8:
        exponent += 1
    return exponent << 3 | mantissa
