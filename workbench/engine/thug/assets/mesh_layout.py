"""The byte layout that .mdl, .skin and .scn share."""

from workbench.engine.core.layout import (
    BOOL,
    F32,
    I16,
    I32,
    U8,
    U16,
    U32,
    VEC2,
    VEC3,
    VEC4,
    Array,
    Bytes,
    Const,
    Default,
    Flagged,
    Number,
    Repeat,
    Struct,
    When,
)

# Flags of a pass
MOVING_UVS = 0x1
ANIMATED_COLOURS = 0x2
TEXTURED = 0x4
TRANSPARENT = 0x40
ANIMATED_TEXTURE = 0x800
IGNORES_VERTEX_ALPHA = 0x1000

# Flags of a sector
HAS_UVS = 0x1
HAS_COLOURS = 0x2
HAS_NORMALS = 0x4
HAS_WEIGHTS = 0x10
HAS_COLOUR_INDICES = 0x800
BILLBOARD = 0x800000

BOX = Number("f", 6)

_COLOUR_SEQUENCE = Struct(count=U32, phase=I32, keys=Array("u4", "count", 2))
_TEXTURE_KEYS = Struct(
    count=U32, period=I32, iterations=I32, phase=I32, keys=Array("u4", "count", 2)
)


def _pass(*, first: bool) -> Struct:
    return Struct(
        texture=U32,
        flags=U32,
        has_colour=BOOL,
        colour=Default(VEC3, (0.5, 0.5, 0.5)),
        blend=U32,
        fixed_alpha=U32,
        addressing=Number("I", 2),
        environment_tiling=Default(VEC2, (3, 3)),
        filtering=Default(U32, 0x10004),
        uv_motion=When(lambda p: p.flags & MOVING_UVS, Number("f", 8)),
        colour_sequences=When(
            lambda p: first and p.flags & ANIMATED_COLOURS, Repeat(_COLOUR_SEQUENCE, U32)
        ),
        texture_keys=When(lambda p: p.flags & ANIMATED_TEXTURE, _TEXTURE_KEYS),
        mip_filters=Default(Number("I", 2), (1, 4)),
        mip_bias=Default(VEC2, (-8, -8)),
    )


MATERIAL = Struct(
    checksum=U32,
    name=U32,
    pass_count=Default(U32, 1),
    alpha_cutoff=U32,
    is_sorted=BOOL,
    draw_order=F32,
    single_sided=BOOL,
    no_culling=BOOL,
    depth_bias=I32,
    grass=Flagged(Struct(height=F32, layers=I32)),
    specular_power=F32,
    specular_colour=When(lambda m: m.specular_power > 0, VEC3),
    first_pass=_pass(first=True),
    later_passes=Repeat(_pass(first=False), lambda m: m.pass_count - 1),
)
HEADER = Struct(
    versions=Const(Number("I", 3), (1, 1, 1)), materials=Repeat(MATERIAL, U32), sector_count=U32
)
SECTOR = Struct(
    checksum=U32,
    part=Default(I32, -1),
    flags=U32,
    mesh_count=U32,
    box=BOX,
    sphere=VEC4,
    billboard=When(lambda s: s.flags & BILLBOARD, Struct(kind=U32, axes=Number("f", 9))),
)
MESH = Struct(
    sphere=VEC4, box=BOX, mesh_flags=U32, material=U32, levels=Repeat(Array("u2", U32), U32)
)

#: THUG1: whole arrays that all the sector's meshes index. Needs the sector's `flags`.
SECTOR_ARRAYS = Struct(
    count=U32,
    stride=U32,
    positions=Array("f4", "count", 3),
    normals=When(lambda s: s.flags & HAS_NORMALS, Array("f4", "count", 3)),
    weights=When(lambda s: s.flags & HAS_WEIGHTS, Array("u4", "count")),
    bones=When(lambda s: s.flags & HAS_WEIGHTS, Array("u2", "count", 4)),
    uv_sets=When(lambda s: s.flags & HAS_UVS, U32),
    uvs=When(lambda s: s.flags & HAS_UVS, Array("f4", lambda s: s.count * s.uv_sets, 2)),
    colours=When(lambda s: s.flags & HAS_COLOURS, Array("u1", "count", 4)),
    colour_indices=When(lambda s: s.flags & HAS_COLOUR_INDICES, Bytes("count")),
)

#: THUG2: each mesh brings its own interleaved vertices.
BUFFERED_MESH = Struct(
    MESH,
    strips=Repeat(Array("u2", U16), 8),
    stride=U8,
    count=U16,
    buffers=Repeat(Struct(flag=U8, vertices=Bytes(U32)), U8),
    vertex_format=U32,
    unused=U32,
    normal_at=U8,
    colour_at=U8,
    uv_at=U8,
    colour_indices=Flagged(Bytes("count")),
    index_set_count=Default(U32, 1),
    index_sets=When(lambda m: m.index_set_count > 1, Array("u4", "index_set_count")),
    pixel_shader=Default(U32, 2),
    shader=When(lambda m: m.pixel_shader == 1, Struct(unknown=U32, code=Bytes(U32))),
)
WEIGHTS_AT, BONES_AT, SKINNED_NORMAL_AT = 12, 16, 24

PART = Struct(
    checksum=U32,
    parent_checksum=U32,
    parent=I16,
    number=U8,
    unused=Bytes(5),
    rows=Array("f4", 4, 4),
)
HIERARCHY = Repeat(PART, U32)
