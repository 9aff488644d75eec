"""Both games' files, as ls, extract, inspect, export, render and doctor see them."""

from collections.abc import Sequence
from pathlib import Path

from workbench.engine.core.errors import EngineError
from workbench.engine.core.folder import DataFolder
from workbench.engine.core.formats import Asset, Format, Game
from workbench.engine.core.mesh import Model
from workbench.engine.core.texture import Pixels, Texture
from workbench.engine.thug.archive import PreArchive
from workbench.engine.thug.assets import companions, descriptions
from workbench.engine.thug.assets.animation import Animation, read_animation
from workbench.engine.thug.assets.collision import read_collision
from workbench.engine.thug.assets.figure import moving_figure, neutral_figure
from workbench.engine.thug.assets.font import Font, read_font
from workbench.engine.thug.assets.keys import KeyTables, read_table
from workbench.engine.thug.assets.mesh import Scene, read_scene, to_model
from workbench.engine.thug.assets.pictures import read_image, read_textures
from workbench.engine.thug.assets.skeleton import read_bones
from workbench.engine.thug.data import PLATFORM_SUFFIX, game_of, listed_scripts
from workbench.engine.thug.profile import PROFILES, OtherGameError, Profile
from workbench.engine.thug.script.code import Code
from workbench.engine.thug.script.outline import definitions


def _patterns(*extensions: str) -> tuple[str, ...]:
    return tuple(f"*.{name}{suffix}" for name in extensions for suffix in (PLATFORM_SUFFIX, ""))


def _picture_of(asset: Asset, pixels: Pixels) -> list[Texture]:
    return [Texture(asset.basename.partition(".")[0], pixels)]


def _textures(asset: Asset | None) -> list[Texture]:
    pictures = read_textures(asset.data, asset.name) if asset else {}
    return [Texture(f"{name:08x}", picture.pixels) for name, picture in pictures.items()]


class _Readers:
    """The readers that depend on the game."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile

    def script_file(self, asset: Asset) -> Code:
        code = Code(asset.data, asset.name)
        list(definitions(code, lambda block: 0))
        if code.dialect is self.profile.other:
            raise OtherGameError(asset.name, "script", self.profile)
        return code

    def font(self, asset: Asset) -> Font:
        return read_font(asset.data, asset.name, self.profile)

    def scene(self, asset: Asset) -> Scene:
        return read_scene(asset.data, asset.name, self.profile)

    def scene_model(self, asset: Asset) -> Model:
        scene, textures = self.scene(asset), companions.namesake(asset, ".tex")
        bones = None
        if needed := scene.bones_needed:
            bones = companions.skeleton_for(asset, self.profile, lambda count: count >= needed)
        pictures = read_textures(textures.data, textures.name) if textures else {}
        return to_model(scene, pictures, bones.skeleton if bones else None)

    def animation(self, asset: Asset) -> Animation:
        return read_animation(asset.data, asset.name, self.profile, KeyTables())

    def animation_model(self, asset: Asset) -> Model:
        tables = companions.key_tables_for(asset, self.profile)
        animation = read_animation(asset.data, asset.name, self.profile, tables)
        moved = len(animation.moves)
        bones = companions.skeleton_for(asset, self.profile, lambda count: count == moved)
        if bones is None or not moved:
            advice = "put it beside this file under the same name"
            raise EngineError(f"{asset.name}: needs its .ske file of {moved} bones: {advice}")
        return moving_figure(bones, animation)

    def collision_model(self, asset: Asset) -> Model:
        return Model(asset.name, read_collision(asset.data, asset.name, self.profile), up="y")


def formats(profile: Profile) -> Sequence[Format]:
    read = _Readers(profile)
    return (
        Format(
            "THUG archive",
            ("*.pre", "*.prx"),
            lambda asset: PreArchive(asset.data, asset.name),
            descriptions.archive,
            is_archive=True,
        ),
        Format("THUG script", ("*.qb",), read.script_file, descriptions.script_file),
        Format(
            "THUG script list",
            ("qdir.txt",),
            lambda asset: listed_scripts(asset.data, asset.name),
            lambda paths: ({"kind": "file", "path": path} for path in paths),
        ),
        Format(
            "THUG font",
            _patterns("fnt"),
            read.font,
            descriptions.font,
            textures=lambda asset: _picture_of(asset, read.font(asset).page),
        ),
        Format(
            "THUG image",
            _patterns("img"),
            lambda asset: read_image(asset.data, asset.name),
            descriptions.image,
            textures=lambda asset: _picture_of(asset, read_image(asset.data, asset.name).pixels),
        ),
        Format(
            "THUG textures",
            _patterns("tex"),
            lambda asset: read_textures(asset.data, asset.name),
            descriptions.textures,
            textures=_textures,
        ),
        Format(
            "THUG model",
            _patterns("mdl", "skin", "scn"),
            read.scene,
            descriptions.scene,
            model=read.scene_model,
        ),
        Format(
            "THUG skeleton",
            _patterns("ske"),
            lambda asset: read_bones(asset.data, asset.name),
            descriptions.bones,
            model=lambda asset: neutral_figure(read_bones(asset.data, asset.name), asset.name),
        ),
        Format(
            "THUG animation",
            _patterns("ska"),
            read.animation,
            descriptions.animation,
            model=read.animation_model,
        ),
        Format(
            "THUG key table",
            ("standardkey[qt].bin",),
            lambda asset: read_table(asset.data, asset.name),
            lambda rows: ({"kind": "key", "index": n, "row": row} for n, row in enumerate(rows)),
        ),
        Format(
            "THUG collision",
            _patterns("col"),
            lambda asset: read_collision(asset.data, asset.name, profile),
            descriptions.collision,
            model=read.collision_model,
        ),
    )


def _game(profile: Profile) -> Game:
    def demo() -> Path:
        from workbench.engine.thug.demo import demo_folder

        return demo_folder(profile)

    def recognises(folder: DataFolder) -> bool:
        return game_of(folder) is profile

    return Game(profile.key, profile.data_variable, formats(profile), recognises, demo)


GAMES = tuple(map(_game, PROFILES.values()))
