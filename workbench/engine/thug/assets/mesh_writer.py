"""Writes .mdl, .skin and .scn files for the demo and the tests: one sector for each piece."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from workbench.engine.thug.assets import mesh_layout as layout
from workbench.engine.thug.assets.mesh import Piece, Vertices
from workbench.engine.thug.assets.packing import pack
from workbench.engine.thug.profile import Profile

_FVF_POSITION, _FVF_NORMAL, _FVF_COLOUR, _FVF_UV = 0x2, 0x10, 0x40, 0x100


def write_scene(textures: Mapping[int, int], pieces: Sequence[Piece], profile: Profile) -> bytes:
    """`textures` gives each material's texture, both by checksum."""
    materials = [
        {
            "checksum": name,
            "name": name,
            "first_pass": {"texture": texture, "flags": layout.TEXTURED},
        }
        for name, texture in textures.items()
    ]
    data = layout.HEADER.build({"materials": materials, "sector_count": len(pieces)})
    for piece in pieces:
        vertices, flags = piece.vertices, _sector_flags(piece.vertices)
        low, high = vertices.positions.min(0), vertices.positions.max(0)
        bounds = {
            "box": (*low, *high),
            "sphere": (*(low + high) / 2, np.linalg.norm(high - low) / 2),
        }
        sector = {"checksum": piece.sector, "flags": flags, "mesh_count": 1}
        data += layout.SECTOR.build(sector | bounds)
        strip = _strip(piece.triangles.tolist())
        mesh = bounds | {"material": piece.material, "levels": [strip]}
        if profile.interleaved_vertices:
            buffer = _interleaved(vertices, profile) | {"strips": [strip] + [[]] * 7}
            data += layout.BUFFERED_MESH.build(mesh | buffer)
        else:
            data += layout.SECTOR_ARRAYS.build(_arrays(vertices, profile), flags=flags)
            data += layout.MESH.build(mesh)
    return data + layout.HIERARCHY.build([])


def _sector_flags(vertices: Vertices) -> int:
    parts = {
        layout.HAS_UVS: vertices.uvs,
        layout.HAS_COLOURS: vertices.colours,
        layout.HAS_NORMALS: vertices.normals,
        layout.HAS_WEIGHTS: vertices.weights,
    }
    return sum(flag for flag, values in parts.items() if values is not None)


def _strip(triangles: list[list[int]]) -> list[int]:
    """Repeated indices join the triangles and keep each at an even place."""
    return [index for a, b, c in triangles for index in (a, a, a, b, c, c)]


def _stored_bones(vertices: Vertices, profile: Profile) -> Any:
    assert vertices.bones is not None
    return np.pad(vertices.bones * profile.registers_per_bone, ((0, 0), (0, 1))).astype("<u2")


def _arrays(vertices: Vertices, profile: Profile) -> dict[str, Any]:
    arrays: dict[str, Any] = {
        "positions": vertices.positions,
        "normals": vertices.normals,
        "uv_sets": 1,
        "uvs": vertices.uvs,
        "colours": vertices.colours,
    }
    if vertices.weights is not None:
        arrays |= {"weights": pack(vertices.weights), "bones": _stored_bones(vertices, profile)}
    return arrays


def _interleaved(vertices: Vertices, profile: Profile) -> dict[str, Any]:
    count = len(vertices.positions)
    columns: dict[str, Any] = {"position": vertices.positions.astype("<f4")}
    vertex_format = _FVF_POSITION
    if vertices.weights is not None:
        columns["weights"] = pack(vertices.weights).astype("<u4")
        columns["bones"] = _stored_bones(vertices, profile)
        normals = np.zeros((count, 3)) if vertices.normals is None else vertices.normals
        columns["normal_at"] = pack(normals).astype("<u4")
    elif vertices.normals is not None:
        columns["normal_at"] = vertices.normals.astype("<f4")
        vertex_format |= _FVF_NORMAL
    if vertices.colours is not None:
        columns["colour_at"] = vertices.colours.astype("u1")
        vertex_format |= _FVF_COLOUR
    if vertices.uvs is not None:
        columns["uv_at"] = vertices.uvs.astype("<f4")
        vertex_format |= _FVF_UV
    if vertices.weights is not None:
        vertex_format = int((vertices.weights > 0).sum(1).max())
    fields: dict[str, Any] = {"count": count, "vertex_format": vertex_format}
    rows = np.empty((count, 0), np.uint8)
    for name, values in columns.items():
        if name.endswith("_at"):
            fields[name] = rows.shape[1]
        rows = np.hstack([rows, np.ascontiguousarray(values).reshape(count, -1).view(np.uint8)])
    return fields | {"stride": rows.shape[1], "buffers": [{"vertices": rows.tobytes()}]}
