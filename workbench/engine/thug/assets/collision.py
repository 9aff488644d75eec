""".col: the triangles that a skater meets. The search tree is checked for its size only."""

import numpy as np

from workbench.engine.core.binary import Reader
from workbench.engine.core.layout import BOOL, F32, U16, U32, VEC4, Record, Repeat, Struct
from workbench.engine.core.mesh import Material, Mesh
from workbench.engine.thug.assets.reading import read_whole, require_finite
from workbench.engine.thug.profile import Profile

FIXED_POINT_UNIT = 16
_LARGE_FACE, _SMALL_FACE, _FACE_HEADER = 10, 8, 4

OBJECT = Struct(
    checksum=U32,
    flags=U16,
    vertex_count=U16,
    face_count=U16,
    has_small_faces=BOOL,
    has_fixed_vertices=BOOL,
    faces_at=U32,
    low=VEC4,
    high=VEC4,
    vertices_at=U32,
    tree_at=U32,
    intensities_at=U32,
    reach_scale=F32,
)
HEADER = Struct(
    version=U32,
    count=U32,
    vertices=U32,
    large_faces=U32,
    small_faces=U32,
    float_vertices=U32,
    fixed_vertices=U32,
    unused=U32,
    objects=Repeat(OBJECT, "count"),
)


def read_collision(data: bytes, name: str, profile: Profile) -> list[Mesh]:
    return read_whole(_read, data, name, profile, "collision file")


def _read(reader: Reader, profile: Profile) -> list[Mesh]:
    header = HEADER.read(reader)
    if header.version != profile.collision_version:
        raise reader.error(f"version {header.version}, expected {profile.collision_version}", 0)
    vertices = reader.window(12 * header.float_vertices + 6 * header.fixed_vertices)
    reader.skip(header.vertices)
    reader.align(4)
    faces = reader.window(_LARGE_FACE * header.large_faces + _SMALL_FACE * header.small_faces)
    if profile.collision_has_reaches:
        reader.skip(header.large_faces)
    reader.align(4)
    reader.skip(reader.integer("I"))
    reader.skip(reader.left // 2 * 2)  # The leaves' lists of faces.
    # Objects could share their data, and so ask for far more memory than the file's size.
    if (
        sum(entry.vertex_count for entry in header.objects) > vertices.left // 6
        or sum(entry.face_count for entry in header.objects) > faces.left // _SMALL_FACE
    ):
        raise reader.error("the objects hold more than the header counts", 8)
    starts = vertices.offset, faces.offset
    meshes = []
    for entry in header.objects:
        vertices.seek(starts[0] + entry.vertices_at)
        faces.seek(starts[1] + entry.faces_at)
        meshes.append(_mesh(entry, vertices, faces))
    return meshes


def _mesh(entry: Record, vertices: Reader, faces: Reader) -> Mesh:
    start = vertices.offset
    if entry.has_fixed_vertices:
        positions = vertices.array("u2", entry.vertex_count, 3) / FIXED_POINT_UNIT + entry.low[:3]
    else:
        positions = vertices.array("f4", entry.vertex_count, 3)
    require_finite(vertices, positions, "a list of vertices", start)
    if entry.has_small_faces:
        corners = faces.array("u1", entry.face_count, _SMALL_FACE)[:, _FACE_HEADER:-1]
    else:
        corners = faces.array("u2", entry.face_count, _LARGE_FACE // 2)[:, _FACE_HEADER // 2 :]
    if corners.size and corners.max() >= entry.vertex_count:
        raise faces.error(f"a face uses vertex {corners.max()} of {entry.vertex_count}")
    material = Material("collision", two_sided=True)
    return Mesh(f"{entry.checksum:08x}", positions, corners.astype(np.int32), material=material)
