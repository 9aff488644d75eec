"""The other files that one needs to be shown: its textures, its skeleton, the key tables."""

from collections.abc import Callable, Iterator

from workbench.engine.core.folder import DataFolder
from workbench.engine.core.formats import Asset
from workbench.engine.thug.archive import PreArchive
from workbench.engine.thug.assets.keys import KeyTables, Table, read_table
from workbench.engine.thug.assets.skeleton import Bones, read_bones
from workbench.engine.thug.data import PLATFORM_SUFFIX, archive_path, data_root
from workbench.engine.thug.profile import Profile


def _plain(name: str) -> str:
    return name.lower().removesuffix(PLATFORM_SUFFIX)


def _beside(asset: Asset, name: str) -> Asset | None:
    return asset.sibling(name + PLATFORM_SUFFIX) or asset.sibling(name)


def namesake(asset: Asset, extension: str) -> Asset | None:
    """`a.tex` for `a.skin`."""
    return _beside(asset, _plain(asset.basename).rpartition(".")[0] + extension)


def _installed(
    folder: DataFolder | None, profile: Profile, archive: str, loose: str
) -> Iterator[Asset]:
    """What an archive of the installation holds, and a folder of it."""
    if folder is None:
        return
    root = data_root(folder)
    if (path := root.find(archive_path(archive, profile))) and path.is_file():
        opened = PreArchive(path.read_bytes(), str(path))
        yield from (Asset.of_entry(opened, entry) for entry in opened.entries)
    yield from (Asset.of_file(root.root / name) for name in root.files(loose))


def skeleton_for(asset: Asset, profile: Profile, fits: Callable[[int], bool]) -> Bones | None:
    """The file's namesake, or else the game's only skeleton whose number of bones fits."""
    if own := namesake(asset, ".ske"):
        return read_bones(own.data, own.name)
    found = {
        other.data: read_bones(other.data, other.name)
        for other in _installed(asset.folder, profile, "skeletons", "skeletons")
        if _plain(other.name).endswith(".ske")
    }
    fitting = [bones for bones in found.values() if fits(len(bones.names))]
    return fitting[0] if len(fitting) == 1 else None


def key_tables_for(asset: Asset, profile: Profile) -> KeyTables:
    def table(name: str) -> Table | None:
        installed = _installed(asset.folder, profile, "bits", "anims")
        found = _beside(asset, name) or next(
            (other for other in installed if _plain(other.basename) == name), None
        )
        return read_table(found.data, found.name) if found else None

    return KeyTables(table("standardkeyq.bin"), table("standardkeyt.bin"))
