"""`table.sort`.

It is not stable, and missions sort by distances that tie. Sedgewick's median-of-three quicksort
leaves equal items where Lua 5.0 leaves them, which Python's sort would not.
"""

from collections.abc import Callable

from workbench.engine.lua.budget import Budget
from workbench.engine.lua.errors import LuaError
from workbench.engine.lua.values import Table, Value


def sort_table(
    table: Table, size: int, precedes: Callable[[Value, Value], bool], budget: Budget
) -> None:
    item = table.hash.get

    def swap(first: int, second: int) -> None:
        held = item(first)
        table.set(float(first), item(second))
        table.set(float(second), held)

    def order(first: int, second: int) -> bool:
        if is_wrong := precedes(item(second), item(first)):
            swap(first, second)
        return is_wrong

    def scan(index: int, step: int, bound: int, pivot: Value) -> int:
        """The next item in that direction that does not belong on the side it is on."""
        index += step
        while precedes(item(index), pivot) if step > 0 else precedes(pivot, item(index)):
            if (index - bound) * step > 0:
                raise LuaError("invalid order function for sorting")
            index += step
        return index

    spans = [(1, size)]
    while spans:
        low, high = spans.pop()
        if high <= low:
            continue
        budget.spend(high - low)
        middle = (low + high) // 2
        order(low, high)
        if middle > low and not order(low, middle):
            order(middle, high)
        if high - low < 3:
            continue
        pivot = item(middle)
        swap(middle, high - 1)
        up, down = low, high - 1
        while (up := scan(up, 1, high, pivot)) <= (down := scan(down, -1, low, pivot)):
            swap(up, down)
        swap(up, high - 1)
        below, above = (low, up - 1), (up + 1, high)
        spans += [above, below] if up - low < high - up else [below, above]
