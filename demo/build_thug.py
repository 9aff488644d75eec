"""Write the THUG1 and THUG2 demos' Data folders: python -m demo.build_thug [FOLDER]"""

import sys
from pathlib import Path

from workbench.engine.thug.demo import write_demo
from workbench.engine.thug.profile import PROFILES


def main(folder: Path) -> None:
    for profile in PROFILES.values():
        write_demo(profile, folder / profile.key)
        print(folder / profile.key)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "build/demo"))
