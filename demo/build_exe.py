"""Builds the demo game's executable: python -m demo.build_exe [FOLDER]"""

import sys
from pathlib import Path

from demo.toolchain import GAME, BuildError, build_executable


def build(folder: Path, bits: int = 32) -> Path:
    """Write demo.exe and its link map, demo.map, into the folder."""
    return build_executable(sorted(GAME.glob("*.cpp")), folder / "demo.exe", bits)


if __name__ == "__main__":
    try:
        print(build(Path(sys.argv[1] if len(sys.argv) > 1 else "build/demo")))
    except BuildError as error:
        sys.exit(str(error))
