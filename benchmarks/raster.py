"""Our rasteriser beside Mesa's llvmpipe, on one scene: python -m benchmarks.raster [PNG].

Both get the same meshes in world space, one for each material, and draw on all cores with a depth
buffer, bilinear mip-mapped textures, vertex colours and the four alpha modes. Their frames
alternate, so that a busy machine slows both alike.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.raster_mesa import Mesa, library
from workbench.engine.bully.data import GameData, demo_folder
from workbench.engine.bully.models import Models
from workbench.engine.bully.world.world import buildings
from workbench.engine.bully.world.zones import read_zones
from workbench.engine.core.mesh import Mesh
from workbench.engine.core.render import Atmosphere, Batch, Camera, Renderer
from workbench.engine.core.texture import save_png
from workbench.engine.core.transform import placed

SKY = (150, 190, 230)
SIZES = ((400, 240), (800, 480))
FRAMES = 60
#: Two pictures agree if this share of their pixels is this close, out of 255, in every channel.
AGREEING_SHARE, TOLERANCE = 0.98, 16


def schoolyard():
    """The demo's outdoors, with a wood planted in its yard to make up the triangles."""
    data = GameData.open(demo_folder())
    models = Models(data)
    outdoors = [zone for zone in read_zones(data) if zone.area == 0]
    puts = [(b.model_name, b.matrix()) for zone in outdoors for b in buildings(data, zone)]
    spots = [
        (side * x, y, 0) for side in (-1, 1) for x in range(9, 36, 6) for y in range(-12, 22, 5)
    ]
    puts += [(f"tree_{('amber', 'rust', 'green')[i % 3]}", placed(p)) for i, p in enumerate(spots)]
    loaded = {name: models.load(name) for name in dict(puts)}
    by_material = {}
    for name, matrix in puts:
        for mesh in loaded[name].meshes if loaded[name] else ():
            by_material.setdefault(mesh.material, []).append(mesh.moved(matrix))
    return [_merged(meshes) for meshes in by_material.values()]


def _merged(meshes):
    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    triangles = np.concatenate([m.triangles + at for m, at in zip(meshes, starts, strict=False)])
    positions, uvs, colours = (
        np.concatenate([getattr(mesh, name) for mesh in meshes])
        for name in ("positions", "uvs", "colours")
    )
    # OpenGL's fixed pipeline stops a vertex colour at 1.
    return Mesh("", positions, triangles, uvs, None, np.minimum(colours, 1), meshes[0].material)


def camera_at(share):
    """On a walk up to the school, whose ground passes behind the eye."""
    return Camera((3 - 4 * share, -46 + 12 * share, 3.4), (0, 30, 5), near=0.5, far=400)


def agreement(ours, theirs):
    """The share of pixels within the tolerance, and the mean difference."""
    difference = np.abs(ours[..., :3].astype(int) - theirs[..., :3])
    return (difference.max(2) <= TOLERANCE).mean(), difference.mean()


def compare(meshes, size):
    batch, renderer, mesa = Batch.of(meshes), Renderer(*size), Mesa(meshes, *size, SKY)
    painters = (lambda camera: renderer.draw(camera, [batch], Atmosphere(SKY, SKY)), mesa.draw)
    walls, cpus, agreements = ([], []), ([], []), []
    for frame in range(-3, FRAMES):
        camera, pictures = camera_at(frame / FRAMES), []
        for paint, wall, cpu in zip(painters, walls, cpus, strict=True):
            started = time.perf_counter(), time.process_time()
            pictures.append(paint(camera))
            if frame >= 0:
                wall.append(1000 * (time.perf_counter() - started[0]))
                cpu.append(1000 * (time.process_time() - started[1]))
        agreements.append(agreement(*pictures))
    (ours, theirs), (our_cpu, their_cpu) = (map(statistics.median, t) for t in (walls, cpus))
    share, mean = min(agreements)
    print(f"{size[0]} x {size[1]}, median of {FRAMES} frames")
    print(f"  ours      {ours:6.2f} ms  ({our_cpu:.2f} ms of CPU)")
    print(f"  llvmpipe  {theirs:6.2f} ms  ({their_cpu:.2f} ms of CPU)  {mesa.name}")
    print(f"  ratio     {ours / theirs:6.2f}     bar: at most 1")
    print(
        f"  worst frame: {share:.2%} of pixels within {TOLERANCE} of 255, mean difference"
        f" {mean:.2f}; bar: {AGREEING_SHARE:.0%}"
    )
    return ours <= theirs and share >= AGREEING_SHARE, np.hstack(pictures)[..., :3]


def main():
    if not library():
        sys.exit("needs Mesa's OSMesa library: apt-get install libosmesa6")
    meshes = schoolyard()
    print(f"{sum(len(mesh.triangles) for mesh in meshes):,} textured triangles")
    passes, pictures = zip(*(compare(meshes, size) for size in SIZES), strict=True)
    for path in sys.argv[1:2]:
        save_png(pictures[-1], Path(path))
    sys.exit(0 if all(passes) else 1)


if __name__ == "__main__":
    main()
