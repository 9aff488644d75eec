"""The layouts of Gamebryo NIF 20.3.0.9, which holds both models and texture dictionaries."""

import numpy as np

from workbench.engine.core.layout import (
    BOOL,
    F32,
    I32,
    U8,
    U16,
    U32,
    VEC2,
    VEC3,
    VEC4,
    Array,
    Bytes,
    Choice,
    Const,
    Default,
    Flagged,
    Layout,
    Number,
    Record,
    Repeat,
    Struct,
    Text,
    When,
)

#: Always little-endian; `little_endian` gives the order of all that follows.
PREAMBLE = Struct(
    line=Const(Text(39), "Gamebryo File Format, Version 20.3.0.9\n"),
    version=Const(U32, 0x14030009),
    little_endian=BOOL,
    user_version=U32,
    blocks=U32,
)
LSTR = Text(U32)
HEADER = Struct(
    type_names=Repeat(LSTR, U16),
    types=Array("u2", "blocks"),
    sizes=Array("u4", "blocks"),
    string_count=U32,
    longest_string=U32,
    strings=Repeat(LSTR, "string_count"),
    groups=Array("u4", U32),
)
#: The index of a block, and that of a string; -1 for none.
REF = STRING = Default(I32, -1)
REFS = Repeat(I32, U32)

UV_SETS, HAS_TANGENTS = 0x3F, 0x1000
_MAT3 = Default(Number("f", 9), (1, 0, 0, 0, 1, 0, 0, 0, 1))
_ONE = Default(F32, 1)
_SPHERE = Struct(centre=VEC3, radius=F32)

_NAMED = Struct(name=STRING, extra=REFS, controller=REF)
_FLAGGED = Struct(_NAMED, flags=U16)
_SPATIAL = Struct(
    _FLAGGED, translation=VEC3, rotation=_MAT3, scale=_ONE, properties=REFS, collision=REF
)
_SHAPE = Struct(
    _SPATIAL,
    data=REF,
    skin=REF,
    materials=Array("i4", U32, 2),
    active_material=Default(I32, -1),
    needs_update=BOOL,
)
_GEOMETRY = Struct(
    group=I32,
    vertices=U16,
    keep=U8,
    compress=U8,
    positions=Flagged(Array("f4", "vertices", 3)),
    data_flags=U16,
    normals=Flagged(Array("f4", "vertices", 3)),
    tangents=When(
        lambda r: r.data_flags & HAS_TANGENTS and r.normals is not None,
        Array("f4", lambda r: 2 * r.vertices, 3),
    ),
    bounds=_SPHERE,
    colours=Flagged(Array("f4", "vertices", 4)),
    uvs=Array("f4", lambda r: (r.data_flags & UV_SETS) * r.vertices, 2),
    consistency=U16,
    additional=REF,
    triangle_count=U16,
)

_MAP = Struct(
    source=REF,
    flags=Default(U16, 0x3200),
    transform=Flagged(Struct(translation=VEC2, scale=VEC2, rotation=F32, method=U32, centre=VEC2)),
)
_SLOTS = {
    **dict.fromkeys(("base", "dark", "detail", "gloss", "glow"), _MAP),
    "bump": Struct(_MAP, luma_and_matrix=Number("f", 6)),
    "normal": _MAP,
    "parallax": Struct(_MAP, offset=F32),
}


def _slot(number: int, layout: Layout) -> Layout:
    return When(lambda r: r.slots > number, Flagged(layout))


_SOURCE = Struct(
    _NAMED,
    external=U8,
    file=STRING,
    pixels=REF,
    pixel_layout=Default(U32, 6),
    mipmaps=Default(U32, 2),
    alpha_format=Default(U32, 3),
    static=Default(U8, 1),
    direct_render=BOOL,
    persist=BOOL,
)
_CHANNEL = Struct(kind=U32, representation=U32, bits=U8, signed=BOOL)

#: Unlike in a node, the rotation comes first.
_SKIN_TRANSFORM = Struct(rotation=_MAT3, translation=VEC3, scale=_ONE)
WEIGHT = np.dtype([("vertex", "u2"), ("weight", "f4")])
_BONE = Struct(
    _SKIN_TRANSFORM,
    bounds=_SPHERE,
    count=U16,
    weights=Array(WEIGHT, lambda r: r.count if r.has_weights else 0),
)
_PARTITION = Struct(
    vertices=U16,
    triangles=U16,
    bone_count=U16,
    strips=U16,
    slots=U16,
    bones=Array("u2", "bone_count"),
    vertex_map=Flagged(Array("u2", "vertices")),
    weights=Flagged(Array("f4", lambda r: r.vertices * r.slots)),
    lengths=Array("u2", "strips"),
    faces=Flagged(Array("u2", lambda r: int(np.sum(r.lengths)) if r.strips else 3 * r.triangles)),
    bone_indices=Flagged(Array("u1", lambda r: r.vertices * r.slots)),
)

_QUADRATIC, _TENSION, _PER_AXIS = 2, 3, 4
_KEY_COUNT = Struct(count=U32, kind=When(lambda r: r.count, U32))


def _key_group(width: int) -> Struct:
    def keys(group: Record) -> Layout:
        more = {_QUADRATIC: 2 * width, _TENSION: 3}.get(group.kind, 0)
        return Array("f4", "count", 1 + width + more)

    return Struct(_KEY_COUNT, keys=Choice(keys))


def _rotation_keys(group: Record) -> Layout:
    if group.kind == _PER_AXIS:
        return Repeat(_key_group(1), 3)
    return Array("f4", "count", 8 if group.kind == _TENSION else 5)


def _extra(value: Layout) -> Struct:
    return Struct(name=STRING, value=value)


BLOCKS = {
    "NiNode": Struct(_SPATIAL, children=REFS, effects=REFS),
    "NiTriShape": _SHAPE,
    "NiTriStrips": _SHAPE,
    "NiTriShapeData": Struct(
        _GEOMETRY,
        index_count=U32,
        triangles=Flagged(Array("u2", "triangle_count", 3)),
        match_groups=Repeat(Array("u2", U16), U16),
    ),
    "NiTriStripsData": Struct(
        _GEOMETRY,
        lengths=Array("u2", U16),
        points=Flagged(Array("u2", lambda r: int(np.sum(r.lengths)))),
    ),
    "NiMaterialProperty": Struct(
        _NAMED, ambient=VEC3, diffuse=VEC3, specular=VEC3, emissive=VEC3, glossiness=F32, alpha=_ONE
    ),
    "NiAlphaProperty": Struct(_FLAGGED, threshold=U8),
    "NiStencilProperty": Struct(_FLAGGED, reference=U32, mask=U32),
    "NiTexturingProperty": Struct(
        _FLAGGED,
        slots=Default(U32, len(_SLOTS) + 1),
        **{name: _slot(i, layout) for i, (name, layout) in enumerate(_SLOTS.items())},
        decals=Default(Repeat(Flagged(_MAP), lambda r: max(r.slots - len(_SLOTS), 0)), [None]),
        shader_maps=Repeat(Flagged(Struct(_MAP, id=U32)), U32),
    ),
    "NiZBufferProperty": _FLAGGED,
    "NiVertexColorProperty": _FLAGGED,
    "NiSpecularProperty": _FLAGGED,
    "NiDitherProperty": _FLAGGED,
    "NiSourceTexture": _SOURCE,
    "NiSourceCubeMap": _SOURCE,
    "NiPixelData": Struct(
        format=U32,
        bits_per_pixel=U8,
        renderer_hint=Default(I32, -1),
        extra=U32,
        flags=U8,
        tiling=U32,
        srgb=BOOL,
        channels=Repeat(_CHANNEL, 4),
        palette=REF,
        level_count=U32,
        bytes_per_pixel=U32,
        levels=Array("u4", "level_count", 3),
        face_size=U32,
        faces=Default(U32, 1),
        pixels=Bytes(lambda r: r.face_size * r.faces),
    ),
    "NiPalette": Struct(has_alpha=U8, colours=Array("u1", U32, 4)),
    "NiSkinInstance": Struct(data=REF, partition=REF, root=REF, bones=REFS),
    "NiSkinData": Struct(
        overall=_SKIN_TRANSFORM,
        bone_count=U32,
        has_weights=Default(BOOL, True),
        bones=Repeat(_BONE, "bone_count"),
    ),
    "NiSkinPartition": Struct(parts=Repeat(_PARTITION, U32)),
    "NiStringExtraData": _extra(STRING),
    "NiIntegerExtraData": _extra(U32),
    "NiBooleanExtraData": _extra(U8),
    "NiFloatExtraData": _extra(F32),
    "NiIntegersExtraData": _extra(Array("u4", U32)),
    "NiFloatsExtraData": _extra(Array("f4", U32)),
    "NiStringsExtraData": _extra(Repeat(LSTR, U32)),
    "NiTransformController": Struct(
        next=REF, flags=U16, frequency=F32, phase=F32, start=F32, stop=F32, target=REF, source=REF
    ),
    "NiTransformInterpolator": Struct(translation=VEC3, wxyz=VEC4, scale=F32, data=REF),
    "NiTransformData": Struct(
        rotations=Struct(_KEY_COUNT, keys=Choice(_rotation_keys)),
        translations=_key_group(3),
        scales=_key_group(1),
    ),
    "NiTextureEffect": Struct(
        _SPATIAL,
        on=BOOL,
        affected=REFS,
        projection=_MAT3,
        projection_offset=VEC3,
        modes=Number("I", 4),
        texture=REF,
        plane_on=U8,
        plane=VEC4,
    ),
}
