"""The mission bank, objectives, the timer and the completion screen."""

from workbench.engine.bully.game.game import Game
from workbench.engine.bully.game.mission_bank import Mission
from workbench.engine.bully.script.binding import native
from workbench.engine.lua import Value, to_text


@native("MissionSucceed")
def succeed(
    game: Game,
    fade: bool = True,
    unknown: bool = True,
    show: bool = True,
    money: int = 0,
    text: str = "",
) -> None:
    run = game.missions.current
    if run is not None and run.finish(True, fade) and show:
        set_completion(game, "M_PASS", True, money, text)


@native("MissionFail")
def fail(game: Game, fade: bool = True, unknown: bool = True, reason: str = "") -> None:
    run = game.missions.current
    if run is not None and run.finish(False, fade, reason) and reason:
        game.hud.show_completion("M_FAIL", reason)


@native("StartMission")
def start(game: Game, mission: Mission) -> None:
    game.missions.start(mission)


@native("ForceStartMission")
def force_start(game: Game, mission: Mission, abandon: bool = False) -> None:
    game.missions.force_start(mission, abandon)


@native("ForceStartMissionIndex")
def force_start_index(game: Game, index: int) -> None:
    if mission := game.missions.bank.at(index):
        game.missions.force_start(mission, abandon=True)


@native("ForceMissionAvailable")
def force_available(game: Game, mission: Mission) -> None:
    game.missions.force_available(mission)


@native("MissionForceCompleted")
def mark_complete(game: Game, mission: Mission) -> None:
    mission.marked_complete = True


@native("MissionActive")
def any_is_active(game: Game) -> bool:
    return game.missions.current is not None


@native("MissionActiveSpecific", otherwise=False)
def is_active(game: Game, mission: Mission) -> bool:
    return (run := game.missions.running(0)) is not None and run.mission is mission


@native("MissionActiveSpecific2", otherwise=False)
def is_active_as_minigame(game: Game, mission: Mission) -> bool:
    return (run := game.missions.running(1)) is not None and run.mission is mission


@native("MissionGetIndex")
def get_index(game: Game, name: Value) -> int | None:
    if name is None:
        return None
    mission = game.missions.bank.named(to_text(name) or "")
    return mission.index if mission else -1


@native("MissionGetName")
def get_working_title(game: Game, index: int) -> str | None:
    mission = game.missions.bank.at(index)
    return mission.data.working_title if mission else None


@native("MissionGetCurrentName")
def get_current_name(game: Game) -> str | None:
    return run.mission.name if (run := game.missions.current) else None


@native("GetMissionCount")
def get_count(game: Game) -> int:
    return len(game.missions.bank.missions)


@native("IsMissionCompleated", otherwise=False)
def is_completed(game: Game, mission: Mission) -> bool:
    return mission.successes != 0


@native("IsMissionAvailable", otherwise=False)
def is_available(game: Game, mission: Mission) -> bool:
    return mission.available and not game.missions.is_running(mission)


@native("GetMissionAttemptCount", otherwise=0)
def get_attempts(game: Game, mission: Mission) -> int:
    return mission.attempts


@native("GetMissionCurrentAttemptCount")
def get_current_attempts(game: Game) -> int:
    return run.mission.attempts if (run := game.missions.current) else 0


@native("GetMissionSuccessCount", otherwise=0)
def get_successes(game: Game, mission: Mission) -> int:
    return mission.successes


@native("SetMissionSuccessCount")
def set_successes(game: Game, mission: Mission, count: int) -> None:
    mission.successes = count & 0xFFFF


@native("MissionSuccessCountInc")
def add_success(game: Game, mission: Mission) -> None:
    mission.successes += 1


@native("MissionAttemptCountInc")
def add_attempt(game: Game, mission: Mission) -> None:
    mission.attempts += 1


@native("MissionDontFadeIn")
def stay_black_at_start(game: Game) -> None:
    if run := game.missions.current:
        run.fades_in_at_start = False


@native("MissionDontFadeInAfterCompetion")
def stay_black_at_end(game: Game) -> None:
    if run := game.missions.current:
        run.fades_in_at_end = False


@native("MissionSurpressMissionNameText")
def hide_title(game: Game) -> None:
    if run := game.missions.current:
        run.shows_title = False


@native("MissionObjectiveAdd")
def add_objective(game: Game, text: str) -> int:
    return game.hud.add_task(text)


@native("MissionObjectiveUpdateParam")
def fill_objective(game: Game, objective: int, slot: int, value: str) -> None:
    game.hud.fill_task(objective, slot, value)


@native("MissionObjectiveComplete")
def complete_objective(game: Game, objective: int) -> None:
    if task := game.hud.tasks.get(objective):
        task.done = True


@native("MissionObjectiveRemove")
def remove_objective(game: Game, objective: int) -> None:
    game.hud.tasks.pop(objective, None)


@native("MissionTimerStart")
def start_timer(game: Game, seconds: float) -> None:
    game.missions.timer.start(seconds)


@native("MissionTimerStartFixed")
def count_down_to(game: Game, hour: int, minute: int) -> None:
    game.missions.timer.count_down_to(hour, minute)


@native("MissionTimerStop")
def stop_timer(game: Game) -> None:
    game.missions.timer.stop()


@native("MissionTimerPause")
def pause_timer(game: Game, paused: bool = True) -> None:
    game.missions.timer.paused = paused


@native("MissionTimerHasFinished")
def timer_has_finished(game: Game) -> bool:
    return (left := game.missions.timer.remaining()) is not None and left <= 0


@native("MissionTimerGetTimeRemaining")
def time_remaining(game: Game) -> int:
    return int(max(game.missions.timer.remaining() or 0, 0))


@native("MinigameSetCompletion")
def set_completion(game: Game, title: str, passed: bool, money: int = 0, text: str = "") -> None:
    game.hud.show_completion(title, text)
    if game.player is not None:
        game.player.money += max(money, 0)


@native("MinigameAddCompletionMsg")
def add_completion_line(game: Game, text: str, value: int = 0) -> None:
    game.hud.add_completion_line(f"{text} {value}" if value else text)


@native("MinigameIsShowingCompletion")
def is_showing_completion(game: Game) -> bool:
    return game.hud.showing_completion


@native("GetFactionRespect")
def get_respect(game: Game, faction: int) -> int:
    return game.respect.get(faction, 50)


@native("SetFactionRespect")
def set_respect(game: Game, faction: int, respect: int) -> None:
    game.respect[faction] = min(max(respect, 0), 100)


@native("DisablePunishmentSystem")
def disable_punishment(game: Game, disabled: bool) -> None:
    game.punishes = not disabled
