"""Write the demo schoolyard to a folder: python -m demo.build_data [FOLDER]."""

import argparse
from pathlib import Path

from workbench.engine.bully.demo.build import build

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/demo/data"))
    folder = parser.parse_args().folder
    if folder.is_dir() and any(folder.iterdir()) and not (folder / "Stream/World.dir").exists():
        parser.error(f"{folder} is not empty")
    if any(path.name.lower() == "bully.exe" for path in folder.glob("*")):
        parser.error(f"{folder} holds the real game")
    build(folder)
    print(folder)
