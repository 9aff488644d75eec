"""The byte layout of a `.cat` file, for its reader and its writer."""

from struct import Struct
from typing import NamedTuple


class Header(NamedTuple):
    size: int
    data: int
    strings: int
    lists: int
    banks: int
    playables: int
    references: int
    leaves: int


HEADER = Struct("<8I")
U8, U16, U32 = Struct("<B"), Struct("<H"), Struct("<I")

BANK, PLAYABLE, LEAF, INCLUDE, REFERENCE = b"bnlir"

NAME_IS_HASH = 0x8000_0000
HASH_BITS = 0x7FFF_FFFF

# A condition record is the class hash, then the object, which opens with its method table.
CONDITION_OBJECT = 4
CONDITION_FIELDS = 4

# The word before each attribute of a track record.
ANOTHER_FOLLOWS = 1
SIZE_SHIFT, SIZE_BITS = 1, 3
OFFSET_SHIFT = 3
CLASS_OFFSET = 0
