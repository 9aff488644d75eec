"""demo/game/conventions.cpp, written again in Python."""

import math
import struct
from dataclasses import dataclass
from typing import NamedTuple

from workbench.claims import original

dice_seed = 1


def wrapped(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def single(value):
    return struct.unpack("f", struct.pack("f", value))[0]


@original("GridCell", fields={"column": (0, "short"), "row": (2, "short")})
class GridCell(NamedTuple):
    column: int
    row: int


@original("Range", size=12, fields={"low": (0, "int"), "high": (4, "int"), "step": (8, "int")})
@dataclass(frozen=True)
class Range:
    low: int
    high: int
    step: int


@original("ClampGrade", signature="int __cdecl(int, int)")
def clamp_grade(points, bonus):
    return min(max(wrapped(points + bonus, 32), 0), 100)


@original("IsCurfew", signature="bool __stdcall(unsigned char hour, bool weekend)")
def is_curfew(hour, weekend):
    return hour < 7 or hour >= (23 if weekend else 21)


@original("PackColour", signature="int __fastcall(u8 red, float alpha, u8 green, int blue)")
def pack_colour(red, alpha, green, blue):
    return (alpha > 0.5) << 24 | red << 16 | green << 8 | blue & 255


@original("TicksBetween", signature="long long __cdecl(long long, __int64, int)")
def ticks_between(start, end, scale):
    return wrapped(end - start + scale, 64) if end > start else -1


@original("Blend", signature="double __stdcall(int, double, float, short, double)")
def blend(mode, start, end, steps, bias):
    if mode == 3:
        return start + end
    return bias if steps > 40 else start - bias


@original(
    "FallSpeed", signature="float __cdecl(float)", globals={"gravity": ("g_gravity", "float")}
)
def fall_speed(seconds, gravity):
    speed = single(gravity * seconds)
    return 50.0 if speed >= 55 else speed


@original("Hypotenuse", signature="double __cdecl(double, double)")
def hypotenuse(across, up):
    return math.sqrt(across * across + up * up)


@original(
    "RollDice", signature="unsigned __cdecl()", globals={"dice_seed": ("g_diceSeed", "unsigned")}
)
def roll_dice():
    global dice_seed
    dice_seed = (dice_seed * 69069 + 5) & 0xFFFFFFFF
    return dice_seed >> 29


@original("Shout", signature="int __cdecl(char* text)")
def shout(text):
    changed = sum(97 <= letter <= 122 for letter in text)
    text[:] = text.upper()
    return changed


@original("PeriodName", signature="const char* __cdecl(const char*)")
def period_name(code):
    if code == b"am":
        return "morning"
    return code[5:] if len(code) > 5 else None


@original("BestScore", signature="int __cdecl(const int scores[count], int count, int* position)")
def best_score(scores, count, position):
    best = max([0, *scores])
    if best:
        position[0] = scores.index(best)
    return best


@original("NextCell", signature="GridCell __cdecl(GridCell)")
def next_cell(cell):
    return GridCell(0, cell.row ^ 1) if cell.column == 35 else GridCell(35, cell.row)


@original("Reversed", signature="Range __fastcall(int step, Range range)")
def reversed_range(step, limits):
    return Range(limits.high, limits.low, step)


@original(
    "Wallet",
    fields={
        "cents": (0, "int"),
        "tickets": (4, "short"),
        "locked": (6, "bool"),
        "parent": (8, "Wallet*"),
    },
)
class Wallet:
    @original("Wallet::Spend", signature="bool __thiscall(Wallet* this, int price)")
    def spend(self, price):
        if self.locked or not 0 <= price <= self.cents:
            return False
        self.cents -= price
        self.tickets = wrapped(self.tickets + (price >= 500), 16)
        return True

    @property
    @original("Wallet::Available", signature="int __thiscall(const Wallet* this)")
    def available(self):
        return self.parent.cents if self.parent and not self.parent.locked else self.cents

    @original(
        "Wallet::Affordable",
        signature="Range __thiscall(const Wallet* this, int price)",
        inputs={"self.cents": range(1 << 31)},
    )
    def affordable(self, price):
        return 0, self.cents // price if price > 0 else 0, self.tickets
