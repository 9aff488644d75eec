"""Five missions of our own for the demo schoolyard, with their trees and recorded inputs."""

from pathlib import Path

SOURCES = Path(__file__).parent
NAMES = ("office", "lesson", "chase", "slingshot", "escort")


def recording(mission: str) -> Path:
    return SOURCES / "inputs" / f"{mission.lower()}.txt"
