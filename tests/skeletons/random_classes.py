"""Seeded class hierarchies that mix everything which moves a base, a field or a slot."""

import random
from dataclasses import dataclass, field

TYPES = ["char", "short", "int", "int", "float", "double", "void*", "long long"]
NAMES = ["Draw", "Move", "Load", "Save", "Hit"]
PARAMETERS = ["", "int", "float"]


@dataclass(eq=False)
class Made:
    name: str
    bases: list = field(default_factory=list)  # (class, virtual)
    virtuals: dict = field(default_factory=dict)  # (name, parameters): pure
    has_destructor: bool = False

    def ancestors(self):
        return {each for base, _ in self.bases for each in (base, *base.ancestors())}

    @property
    def abstract(self):
        return any(self.virtuals.values())


def source(seed, families, size=6):
    chance = random.Random(seed)
    lines = ['#include "runtime.h"', "volatile int g_sink;"]
    for family in range(families):
        made = []
        for number in range(size):
            made.append(new := Made(f"F{family}C{number}"))
            lines += _class(chance, new, made[:-1], len(lines))
    return "\n".join(lines) + "\n"


def _class(chance, new, earlier, unique):
    for base in chance.sample(earlier, min(len(earlier), chance.choice([0, 1, 1, 2, 2, 3]))):
        related = {each for old, _ in new.bases for each in (old, *old.ancestors())}
        if base not in related and not any(old in base.ancestors() for old, _ in new.bases):
            new.bases.append((base, chance.random() < 0.25))
    inherited = [key for base, _ in new.bases for key in base.virtuals]
    declared = {}
    for base, _ in new.bases:
        for key, pure in base.virtuals.items():
            new.virtuals[key] = pure
            # What comes by two paths may have two final overriders.
            if inherited.count(key) > 1 or chance.random() < (0.8 if pure else 0.3):
                declared[key] = False
    is_plain = chance.random() < 0.3
    for _ in range(0 if is_plain else chance.randrange(4)):
        declared[chance.choice(NAMES), chance.choice(PARAMETERS)] = chance.random() < 0.15
    new.virtuals |= declared

    body = []
    for number, ((name, parameters), pure) in enumerate(declared.items()):
        definition = "= 0;" if pure else f"{{ g_sink = {unique * 100 + number}; }}"
        body.append(f"virtual void {name}({parameters}) {definition}")
    fields = [chance.choice(TYPES) for _ in range(chance.choice([0, 0, 1, 2, 4]))]
    body += [f"{type_} m{number};" for number, type_ in enumerate(fields)]
    body += ["struct { int inner; } opaque;"] * (chance.random() < 0.15)
    parts = [each for each in earlier if not each.abstract]
    if parts and chance.random() < 0.15:
        body.append(f"::{chance.choice(parts).name} part;")
    if chance.random() < 0.7:
        stores = "".join(f"m{n} = ({t})(size_t)g_sink; " for n, t in enumerate(fields))
        body.append(f"NOINLINE {new.name}() {{ {stores}g_sink = {unique}; }}")
    if not is_plain and chance.random() < 0.5:
        body.append(f"virtual ~{new.name}() {{ g_sink = -{unique}; }}")

    bases = ", ".join(f"{'virtual ' * virtual}{base.name}" for base, virtual in new.bases)
    novtable = "__declspec(novtable) " * (new.abstract and chance.random() < 0.5)
    lines = [f"struct {novtable}{new.name}{' : ' * bool(bases)}{bases} {{", *body, "};"]
    virtually = any(virtual for each in (new, *new.ancestors()) for _, virtual in each.bases)
    if chance.random() < 0.05 and not virtually:
        lines = ["#pragma pack(push, 1)", *lines, "#pragma pack(pop)"]
    if not new.abstract and chance.random() < 0.8:
        lines.append(f"void* Make{new.name}() {{ return new {new.name}; }}")
    return lines
