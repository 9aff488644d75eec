"""The time of day, the chapter and the weather."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.engine.bully.game.game import Game
    from workbench.engine.bully.game.mission_bank import Mission

MINUTES_PER_DAY = 24 * 60
DAYS_IN_TIMETABLE = 5
_SEASON_OF_CHAPTER = (1, 1, 2, 3, 3, 3, 0)
_SUNNY = 0


class Clock:
    def __init__(self, game: Game) -> None:
        self._game = game
        self.day, self.hour, self.minute = 0, 8, 0
        self.ms_per_minute, self.ms_per_mission_minute = 1000, 2000
        self.stopped = False
        self.waits_for: Mission | None = None
        self.chapter = 0
        self.forced_weather: int | None = None
        self._last_tick = 0

    @property
    def minute_of_day(self) -> int:
        return self.hour * 60 + self.minute

    @property
    def season(self) -> int:
        return _SEASON_OF_CHAPTER[min(max(self.chapter, 0), len(_SEASON_OF_CHAPTER) - 1)]

    @property
    def weather(self) -> int:
        return _SUNNY if self.forced_weather is None else self.forced_weather

    @property
    def tiredness(self) -> int:
        """0 rested, 1 fatigued, 2 tired. The game's hours for these are not known."""
        return 0 if self.hour >= 7 else 1 if self.hour == 0 else 2

    @property
    def paused(self) -> bool:
        game = self._game
        slot, awaited = game.missions.current, self.waits_for
        return (
            self.stopped
            or game.cutscenes.running
            or game.camera.widescreen
            or (awaited is not None and not awaited.successes)
            or (slot is not None and slot.mission.data.freeze_clock)
        )

    def advance(self, minutes: int) -> None:
        days, minute_of_day = divmod(self.minute_of_day + minutes, MINUTES_PER_DAY)
        self.day += days
        self.hour, self.minute = divmod(minute_of_day, 60)

    def move_forward_to(self, hour: int, minute: int) -> None:
        self.advance((hour * 60 + minute - self.minute_of_day) % MINUTES_PER_DAY)
        self._last_tick = self._game.now

    def skip_to_next_period(self) -> None:
        waits = ((start - self.hour - 1) % 24 for start in self._game.files.period_starts())
        self.move_forward_to((self.hour + 1 + min(waits, default=0)) % 24, 0)

    def update(self) -> None:
        now = self._game.now
        period = self.ms_per_mission_minute if self._game.missions.current else self.ms_per_minute
        if self.paused:
            self._last_tick = now
        elif now - self._last_tick > period:
            # As in the game, the remainder is dropped, and so are minutes past the hour.
            self.advance(min((now - self._last_tick) // period, 60 - self.minute))
            self._last_tick = now
