"""Demo Skater: a Data folder of our own for each game, built from the scripts and code here."""

from functools import partial
from pathlib import Path

from workbench.engine.core.cache import cached_folder, write_files
from workbench.engine.thug.profile import Profile


def write_demo(profile: Profile, folder: Path) -> None:
    from workbench.engine.thug.demo.build import data_files

    write_files(data_files(profile), folder)


def demo_folder(profile: Profile) -> Path:
    return cached_folder(profile.key, ["core", "thug"], partial(write_demo, profile))
