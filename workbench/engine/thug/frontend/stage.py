"""What stands behind the menus: scenery, animated figures and a camera."""

from dataclasses import dataclass, field

from workbench.engine.core.mesh import Mesh, Model
from workbench.engine.core.transform import Floats, Vec3
from workbench.engine.thug.assets.animation import Animation
from workbench.engine.thug.assets.skeleton import Bones
from workbench.engine.thug.script.machine import FRAMES_PER_SECOND
from workbench.engine.thug.script.thread import Entity


@dataclass(eq=False, kw_only=True)
class Actor(Entity):
    place: Floats
    model: Model | None = None
    bones: Bones | None = None
    animation: Animation | None = None
    started: int = 0
    cycles: bool = False

    def meshes(self, now: int) -> list[Mesh]:
        if self.model is None:
            return []
        pose = None
        if self.animation and self.bones:
            seconds = (now - self.started) / FRAMES_PER_SECOND
            if self.cycles and self.animation.duration:
                seconds %= self.animation.duration
            pose = self.bones.skeleton.pose(self.animation.local_pose(self.bones, seconds))
        return [mesh.moved(self.place) for mesh in self.model.posed(pose).meshes]


@dataclass
class Stage:
    scenery: list[Model] = field(default_factory=list)
    eye: Vec3 = (0, 60, 160)
    target: Vec3 = (0, 36, 0)
    field_of_view: float = 45
