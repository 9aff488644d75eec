"""The frame rate of `engine walk` with ten pedestrians, beside none: python -m benchmarks.walk.

A frame is all that the window does for one: moving, streaming zones, skinning, drawing, and
scaling the picture up to show it. Without a screen, SDL's dummy display takes the picture.
"""

import os
import sys
import time

import numpy as np

from workbench.engine.bully.data import GameData, demo_folder
from workbench.engine.bully.view.scene import SIZE
from workbench.engine.bully.view.walk import Walk
from workbench.engine.bully.world.walker import BUTTONS
from workbench.engine.core.inputs import FRAMES_A_SECOND, parse_inputs

#: Among the crowd, up the steps, back down, and east until the sports field has loaded.
ROUTE = b"""
4s
10s forward
2s turn=90
8s forward
1s turn=90
8s forward run
"""


def frame_times(peds):
    from workbench.engine.core.window import Window

    walk, times = Walk(GameData.open(demo_folder()), peds=peds), []
    with Window("benchmark", SIZE, {}, mouse_look=False) as window:
        for controls in parse_inputs(ROUTE, "route", BUTTONS):
            started = time.perf_counter(), time.process_time()
            walk.advance(controls)
            window.show(walk.frame)
            times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    return np.array(times).T * 1000


def main():
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    budget = 1000 / FRAMES_A_SECOND
    for peds in (0, 10):
        wall, cpu = frame_times(peds)
        slow = np.percentile(wall, 99)
        print(
            f"{peds:2} pedestrians: {1000 / wall.mean():4.0f} frames a second; a frame takes"
            f" {wall.mean():.1f} ms ({cpu.mean():.1f} of CPU), 99% of {len(wall)} take at most"
            f" {slow:.1f} ms ({np.percentile(cpu, 99):.1f} of CPU), the slowest {wall.max():.1f} ms"
        )
    print(f"bar: with ten, 99% of frames within {budget:.1f} ms")
    sys.exit(0 if slow <= budget else 1)


if __name__ == "__main__":
    main()
