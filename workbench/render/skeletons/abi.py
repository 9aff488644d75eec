"""Where Microsoft's compiler puts the bases and hidden pointers of a class.

A skeleton can pad between fields, but the rest is the compiler's choice and must be foreseen.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.render.skeletons.model import Parent, Shape

NO_PACKING = 16
VTORDISP_SIZE = 4


class Placement(NamedTuple):
    end: int  # where the first field can go
    gaps: list[tuple[Parent | None, Parent, int]]  # bytes missing between two bases
    misfit: Parent | None = None  # the first base that would land too late


def align(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


def layout_order(parents: Iterable[Parent]) -> list[Parent]:
    """The non-virtual bases; those with a vtable come first."""
    plain = (parent for parent in parents if not parent.virtual)
    return sorted(plain, key=lambda parent: not parent.skeleton.shape.has_vfptr)


def place_bases(
    parents: Sequence[Parent], has_vfptr: bool, pointer: int, alignment: int, pack: int
) -> Placement:
    """`alignment` is that of the class's non-virtual bases and fields, once packed."""
    order = layout_order(parents)
    has_vbptr = any(parent.virtual for parent in parents) and not any(
        parent.skeleton.shape.virtual_bases for parent in order
    )
    # The vbptr follows the base that is declared last, wherever that is placed.
    last_declared = next((parent for parent in reversed(parents) if not parent.virtual), None)

    def after_vbptr(at: int) -> int:
        return at + align(align(at, min(pointer, pack)) + pointer - at, alignment)

    inherits_vfptr = bool(order) and order[0].skeleton.shape.has_vfptr
    end = align(pointer, alignment) if has_vfptr and not inherits_vfptr else 0
    if has_vbptr and last_declared is None:
        end = after_vbptr(end)
    gaps: list[tuple[Parent | None, Parent, int]] = []
    previous = None
    for parent in order:
        shape, wanted = parent.skeleton.shape, parent.offset or 0
        base_alignment = min(shape.alignment, pack)
        # Two empty classes may not meet.
        spacer = previous is not None and previous.skeleton.shape.ends_empty and shape.starts_empty
        natural = align(end + spacer, base_alignment)
        if wanted != natural:
            # A base with a vtable cannot be pushed along by a filler, only by a longer neighbour.
            unmovable = shape.has_vfptr and (
                previous is None or spacer or wanted % min(previous.skeleton.shape.alignment, pack)
            )
            if wanted < natural or wanted % base_alignment or unmovable:
                return Placement(end, gaps, parent)
            gaps.append((previous, parent, wanted - end))
        end = wanted + shape.base_size
        if has_vbptr and parent is last_declared:
            end = after_vbptr(end)
        previous = parent
    return Placement(end, gaps)


def place_virtual_bases(
    start: int, shapes: dict[int, Shape], vtordisps: frozenset[int], pack: int
) -> tuple[dict[int, int], int]:
    """Their offsets, and where the last one ends."""
    offsets, end, previous = {}, start, None
    for class_id, shape in shapes.items():
        if class_id in vtordisps or (previous and previous.ends_empty and shape.starts_empty):
            end = align(end, min(VTORDISP_SIZE, pack)) + VTORDISP_SIZE
        offsets[class_id] = align(end, min(shape.alignment, pack))
        end = offsets[class_id] + shape.base_size
        previous = shape
    return offsets, end
