"""`.mxd` records, loose or packed in `MXDs.MGR`: a model's attachment points and bone offsets."""

from collections.abc import Iterable, Mapping
from typing import Any

from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import (
    F32,
    I32,
    U32,
    VEC3,
    VEC4,
    Array,
    Chars,
    Const,
    Default,
    Record,
    Repeat,
    Struct,
    When,
)

POINT = Struct(
    position=VEC3, wxyz=Default(VEC4, (1, 0, 0, 0)), bone_name=Chars(32), bone=I32, name=Chars(32)
)
MODEL = Struct(
    version=Const(F32, F32.parse(F32.build(1.06), "")),
    hash=U32,
    unknown=U32,
    dictionary=Chars(64),
    more_unknown=U32,
    points=Repeat(POINT, U32),
    offsets=Array("f4", U32, 3),
    last=When(lambda r: len(r.offsets), F32),
)
MANAGER = Repeat(Struct(Struct(path=Chars(64)), MODEL), U32)


def read_mxd(data: bytes, name: str) -> Record:
    model: Record = MODEL.parse(data, name)
    return model


def read_mxd_manager(data: bytes, name: str) -> list[Record]:
    reader = Reader(data, name)
    models: list[Record] = MANAGER.read(reader)
    reader.expect_end(zeros=True)
    return models


def write_mxd_manager(models: Iterable[Mapping[str, Any]]) -> bytes:
    return MANAGER.build(list(models))
