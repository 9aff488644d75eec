"""What the asset readers share."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from workbench.engine.core.binary import Reader
from workbench.engine.core.errors import ParseError
from workbench.engine.thug.profile import OtherGameError, Profile

T = TypeVar("T")


def read_whole(
    read: Callable[[Reader, Profile], T], data: bytes, name: str, profile: Profile, what: str
) -> T:
    """Read a file to its last byte. No header names the game, so a failure tries the other."""

    def attempt(game: Profile) -> T:
        reader = Reader(data, name)
        result = read(reader, game)
        reader.expect_end()
        return result

    try:
        return attempt(profile)
    except ParseError as error:
        try:
            attempt(profile.other)
        except ParseError:
            raise error from None
        raise OtherGameError(name, what, profile) from None


def require_finite(reader: Reader, values: ArrayLike, what: str, offset: int) -> None:
    if not np.isfinite(values).all():
        raise reader.error(f"{what} holds a value that is not a number", offset)
