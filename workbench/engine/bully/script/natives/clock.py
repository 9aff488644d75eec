"""The clock, the chapter and the weather."""

from workbench.engine.bully.game.clock import DAYS_IN_TIMETABLE
from workbench.engine.bully.game.game import Game
from workbench.engine.bully.script.binding import native, read_float
from workbench.engine.lua import Value

_MS_PER_REAL_MINUTE = 60_000


@native("ClockGet")
def get_time(game: Game) -> tuple[int, int]:
    return game.clock.hour, game.clock.minute


@native("ClockSet")
def set_time(game: Game, hour: int, minute: int) -> None:
    game.clock.move_forward_to(hour, minute)


@native("ClockSetTickRate")
def set_tick_rate(game: Game, rate: float, *rest: Value) -> None:
    rates = (rate, read_float(rest[0]) if rest else rate)
    periods = [max(int(_MS_PER_REAL_MINUTE / max(each, 1e-4)), 1) for each in rates]
    game.clock.ms_per_minute, game.clock.ms_per_mission_minute = periods


@native("ClockSetEnableMission")
def wait_for_mission(game: Game, name: str) -> None:
    game.clock.waits_for = game.missions.bank.named(name)


@native("PauseGameClock")
def pause(game: Game) -> None:
    game.clock.stopped = True


@native("UnpauseGameClock")
def unpause(game: Game) -> None:
    game.clock.stopped = False


@native("ClockIsPaused")
def is_paused(game: Game) -> bool:
    return game.clock.paused


@native("GetCurrentDay")
def get_day(game: Game, modulo: bool) -> int:
    return game.clock.day % DAYS_IN_TIMETABLE if modulo else game.clock.day


@native("ChapterGet")
def get_chapter(game: Game) -> int:
    return game.clock.chapter


@native("ChapterSet")
def set_chapter(game: Game, chapter: int) -> None:
    game.clock.chapter = chapter


@native("WeatherSet")
def force_weather(game: Game, weather: int) -> None:
    game.clock.forced_weather = weather


@native("WeatherGet")
def get_weather(game: Game) -> int:
    return game.clock.weather


@native("WeatherRelease")
def release_weather(game: Game) -> None:
    game.clock.forced_weather = None
