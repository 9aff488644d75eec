"""One line's tokens to syntax nodes. Random blocks are decided before a line gets here."""

from workbench.engine.thug.script import syntax as s
from workbench.engine.thug.script import tokens as t
from workbench.engine.thug.script.code import Code, Token
from workbench.engine.thug.script.errors import Fault
from workbench.engine.thug.script.values import LocalString, Name, Script, Vector

DEEPEST_NESTING = 64

_END = t.END_OF_FILE
_LOGIC = {t.AND: True, t.AND_WORD: True, t.OR: False, t.OR_WORD: False}
_PRECEDENCE = {
    **dict.fromkeys(_LOGIC, 1),
    t.XOR: 1,
    **dict.fromkeys((t.EQUALS, t.SAME, t.LESS, t.GREATER, t.AT_MOST, t.AT_LEAST), 2),
    **dict.fromkeys((t.SHIFT_LEFT, t.SHIFT_RIGHT), 3),
    **dict.fromkeys((t.PLUS, t.MINUS), 4),
    **dict.fromkeys((t.TIMES, t.DIVIDE), 5),
}
_LITERALS = {
    t.INTEGER: int,
    t.FLOAT: float,
    t.STRING: str,
    t.LOCAL_STRING: LocalString,
    t.PAIR: Vector,
    t.VECTOR: Vector,
    t.NAME: Name,
}
_RANGES = (t.RANDOM_RANGE, t.RANDOM_RANGE_2)
_VALUE_STARTS = frozenset({*_LITERALS, *_RANGES, *t.OPENERS, t.LOCAL, t.ALL_LOCALS, t.SCRIPT})


class Parser:
    def __init__(self, code: Code, tokens: list[Token]) -> None:
        self.called: list[int] = []
        self.is_blank = not tokens
        self._code = code
        self._tokens: list[Token] = [*tokens, (_END, None), (_END, None)]
        self._at = 0
        self._depth = 0

    def statement(self) -> s.Node:
        """Assignments, a call, or an expression that is run for the calls in it."""
        if self._at_field():
            return s.Assignments(self.items())
        return self._whole(self._call_or_expression())

    def condition(self) -> tuple[bool, s.Node]:
        """Whether NOT stands first, and what follows it."""
        negated = self._accept(t.NOT)
        node = self._whole(self._call_or_expression())
        if isinstance(node, s.Word):
            self.called.append(node.name.checksum)
        return negated, node

    def items(self) -> s.Items:
        items = self._items()
        self._whole(items)
        return items

    def label(self) -> s.Node:
        """The one value after `switch` or `case`."""
        return self._whole(self._value())

    def _whole(self, node: s.Node) -> s.Node:
        if self._kind() != _END:
            raise self._unexpected("the end of the line")
        return node

    def _call_or_expression(self) -> s.Node:
        if self._kind() not in (t.NAME, t.LOCAL, t.OPEN):
            raise self._unexpected("a call")
        is_bracketed = self._kind() == t.OPEN
        head = self._value()
        return head if is_bracketed and self._kind() != t.COLON else self._call(head)

    def _call(self, head: s.Node) -> s.Call:
        subject = None
        if self._accept(t.COLON):
            if self._kind() not in (t.NAME, t.LOCAL):
                raise self._unexpected("a function's name")
            subject, head = head, self._value()
        if isinstance(head, s.Constant) and isinstance(head.constant, Name):
            self.called.append(head.constant.checksum)
        return s.Call(subject, head, self._items())

    def _items(self) -> s.Items:
        items: list[tuple[int | None, s.Node]] = []
        while True:
            kind, operand = self._tokens[self._at]
            if self._at_field():
                self._at += 2
                items.append((operand, self._value()))
            elif kind == t.SCRIPT:
                script = script_at(self._code, operand)
                items.append((script.name, self._value()))
            elif kind in _VALUE_STARTS:
                items.append((None, self._value()))
            elif not self._accept(t.COMMA):
                return s.Items(items)

    def _value(self) -> s.Node:
        kind, operand = self._tokens[self._at]
        if kind not in _VALUE_STARTS:
            raise self._unexpected("a value")
        self._at += 1
        if literal := _LITERALS.get(kind):
            return s.Constant(literal(operand))
        if kind == t.LOCAL:
            return s.Local(operand)
        if kind == t.ALL_LOCALS:
            return s.AllLocals()
        if kind == t.SCRIPT:
            return s.Constant(script_at(self._code, operand))
        if kind in _RANGES:
            bounds = self._tokens[self._at][1]
            self._expect(t.PAIR, "a pair")
            return s.RandomRange(*bounds)
        return self._bracketed(kind)

    def _bracketed(self, opener: int) -> s.Node:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise Fault(f"brackets nest deeper than {DEEPEST_NESTING}")
        node: s.Node
        if opener == t.OPEN_STRUCT:
            node, closer = self._items(), t.CLOSE_STRUCT
        elif opener == t.OPEN_ARRAY:
            node, closer = self._elements(), t.CLOSE_ARRAY
        else:
            node, closer = self._expression(), t.CLOSE
        self._expect(closer, f"'{t.SPELLING[closer]}'")
        self._depth -= 1
        return node

    def _elements(self) -> s.Array:
        elements = []
        while True:
            if self._kind() in _VALUE_STARTS:
                elements.append(self._value())
            elif not self._accept(t.COMMA):
                return s.Array(elements)

    def _expression(self, weakest: int = 1) -> s.Node:
        left = self._operand()
        while True:
            # `(<n> -1)` is stored as two operands with no operator between them.
            is_implied = self._at_negative_literal()
            kind = t.PLUS if is_implied else self._kind()
            precedence = _PRECEDENCE.get(kind, 0)
            if precedence < weakest:
                return left
            self._at += not is_implied
            right = self._expression(precedence + 1)
            if kind in _LOGIC:
                left = s.Logic(_LOGIC[kind], left, right)
            else:
                left = s.Binary(kind, left, right)

    def _operand(self) -> s.Node:
        if self._accept(t.NOT):
            return s.Not(self._operand())
        if self._accept(t.MINUS):
            return s.Binary(t.TIMES, s.Constant(-1), self._operand())
        kind, operand = self._tokens[self._at]
        node = self._value()
        if self._kind() == t.COLON or (kind in (t.NAME, t.LOCAL) and self._at_argument()):
            return self._call(node)
        if kind == t.NAME:
            node = s.Word(Name(operand))
        while True:
            if self._accept(t.DOT):
                node = s.Dot(node, self._value())
            elif self._accept(t.OPEN_ARRAY):
                node = s.Index(node, self._expression())
                self._expect(t.CLOSE_ARRAY, "']'")
            else:
                return node

    def _at_argument(self) -> bool:
        kind = self._kind()
        return kind in _VALUE_STARTS and kind != t.OPEN_ARRAY and not self._at_negative_literal()

    def _at_negative_literal(self) -> bool:
        kind, operand = self._tokens[self._at]
        return kind in (t.INTEGER, t.FLOAT) and str(operand).startswith("-")

    def _at_field(self) -> bool:
        return self._kind() in (t.NAME, t.LOCAL) and self._tokens[self._at + 1][0] == t.EQUALS

    def _kind(self) -> int:
        return self._tokens[self._at][0]

    def _accept(self, kind: int) -> bool:
        found = self._tokens[self._at][0] == kind
        self._at += found
        return found

    def _expect(self, kind: int, wanted: str) -> None:
        if not self._accept(kind):
            raise self._unexpected(wanted)

    def _unexpected(self, wanted: str) -> Fault:
        kind = self._kind()
        if kind == _END:
            return Fault(f"expected {wanted}, found the end of the line")
        found = f"'{t.SPELLING[kind]}'" if kind in t.SPELLING else "a value"
        return Fault(f"expected {wanted}, found {found}")


def script_at(code: Code, at: int) -> Script:
    if code.kinds[at + 1] != t.NAME:
        raise Fault("a script has no name")
    return Script(code.operands[at + 1], code, at)
