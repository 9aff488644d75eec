// The engine functions of the demo game, in tables shaped like the original's. Only their names
// are the game's: each body just records its call, so that the linker keeps them apart.
#include "runtime.h"

namespace natives {

int g_LastCalled;

#define DEFINE(name)                    \
    int Lua_##name(lua_State*) {        \
        g_LastCalled = __COUNTER__;     \
        return 0;                       \
    }
#define ENTRY(name) {#name, Lua_##name},
#define TABLE(table, LIST) \
    LIST(DEFINE)           \
    extern const luaL_reg table[] = {LIST(ENTRY){nullptr, nullptr}};

#define AREAS_LIST(X) \
    X(DATLoad) X(DATInit) X(DATUnload) X(GetPointListSize) X(GetPointList) \
    X(GetPointFromPointList) X(GetPointFromPath) X(PathGetLastNode) X(GetAnchorPosition) \
    X(AreaRegisterAreaScript) X(AreaGetVisible) X(AreaIsLoading) X(IsStreamingBusy) \
    X(AreaSignalAreaTransitionReadyToLoad) X(AreaDisableCameraControlForTransition) \
    X(AllowAreaTransitions) X(AreaCancelStoredTransition) X(AreaDoorTransitionFix) \
    X(AreaSetDoorLocked) X(AreaIsDoorLocked) X(AreaSetDoorLockedToPeds) X(AreaIsDoorLockedToPeds) \
    X(AreaSetDoorOpen) X(AreaIsDoorOpen) X(PAnimIsOpen) X(AreaDisablePatrolPath) \
    X(AreaClearAllPeds) X(AreaOverridePopulation) X(StopPedProduction) X(GeometryInstance) \
    X(AreaLoadSpecialEntities)
TABLE(g_AreasNatives, AREAS_LIST)

#define CLOCK_LIST(X) \
    X(ClockGet) X(ClockSet) X(ClockSetTickRate) X(ClockSetEnableMission) X(PauseGameClock) \
    X(UnpauseGameClock) X(ClockIsPaused) X(GetCurrentDay) X(ChapterGet) X(ChapterSet) \
    X(WeatherSet) X(WeatherGet) X(WeatherRelease)
TABLE(g_ClockNatives, CLOCK_LIST)

#define EVENTS_LIST(X) \
    X(RegisterGlobalEventHandler) X(RegisterPedEventHandler) X(RegisterHashEventHandler) \
    X(RegisterTriggerEventHandler) X(RegisterPropEventHandler) \
    X(SetNumberOfHandledHashEventObjects) X(SetNumberOfHandledTriggerEventObjects) \
    X(SetNumberOfHandledPropEventObjects) X(SetNumberOfHandledPedEventObjects)
TABLE(g_EventsNatives, EVENTS_LIST)

#define HUD_LIST(X) \
    X(TextPrint) X(TextPrintF) X(TextPrintString) X(TextClear) X(ToggleHUDComponentVisibility) \
    X(HUDComponentGetVisibility) X(PedShowHealthBar) X(PedHideHealthBar) X(BlipAddPoint) \
    X(BlipAddXYZ) X(AddBlipForChar) X(BlipRemove) X(BlipRemoveFromChar) \
    X(ButtonHistoryAddSequence) X(ButtonHistoryAddSequenceTimeInterval) \
    X(ButtonHistorySetSequenceTime) X(ButtonHistoryClearSequence) \
    X(ButtonHistorySetCallbackPassed) X(ButtonHistorySetCallbackFailed) \
    X(ButtonHistorySetCallbackCorrectButton) X(ButtonHistoryIgnoreController) \
    X(ButtonHistoryEnableActionTreeInput) X(TutorialStart)
TABLE(g_HudNatives, HUD_LIST)

#define MISSIONS_LIST(X) \
    X(MissionSucceed) X(MissionFail) X(StartMission) X(ForceStartMission) \
    X(ForceStartMissionIndex) X(ForceMissionAvailable) X(MissionActive) X(MissionActiveSpecific) \
    X(MissionActiveSpecific2) X(MissionGetIndex) X(MissionGetName) X(MissionGetCurrentName) \
    X(GetMissionCount) X(IsMissionCompleated) X(IsMissionAvailable) X(GetMissionAttemptCount) \
    X(GetMissionCurrentAttemptCount) X(GetMissionSuccessCount) X(SetMissionSuccessCount) \
    X(MissionSuccessCountInc) X(MissionAttemptCountInc) X(MissionDontFadeIn) \
    X(MissionDontFadeInAfterCompetion) X(MissionSurpressMissionNameText) X(MissionObjectiveAdd) \
    X(MissionObjectiveUpdateParam) X(MissionObjectiveComplete) X(MissionObjectiveRemove) \
    X(MissionTimerStart) X(MissionTimerStartFixed) X(MissionTimerStop) X(MissionTimerPause) \
    X(MissionTimerHasFinished) X(MissionTimerGetTimeRemaining) X(MinigameSetCompletion) \
    X(MinigameAddCompletionMsg) X(MinigameIsShowingCompletion) X(GetFactionRespect) \
    X(SetFactionRespect) X(DisablePunishmentSystem) X(MissionForceCompleted)
TABLE(g_MissionsNatives, MISSIONS_LIST)

#define PED_COMBAT_LIST(X) \
    X(PedIsDead) X(PedGetHealth) X(PedGetMaxHealth) X(PedSetHealth) X(PedSetMinHealth) \
    X(PedSetInvulnerable) X(PedSetInvulnerableToPlayer) X(PedSetMissionCritical) X(PedAttack) \
    X(PedAttackPlayer) X(PedLockTarget) X(PedSetCombatZoneMask) X(PedSetGrappleTarget) \
    X(PedSetWeapon) X(PedClearWeapon) X(PedGetWhoHitMeLast) X(PedGetLastHitWeapon) X(PedIsHit) \
    X(PedClearHitRecord) X(SetAmbientPedsIgnoreStimuli) X(StopAmbientPedAttacks) \
    X(PedSetFightingSystem)
TABLE(g_PedCombatNatives, PED_COMBAT_LIST)

#define PEDS_LIST(X) \
    X(PedCreatePoint) X(PedCreateXYZ) X(PedDelete) X(PedMakeAmbient) X(PedIsValid) X(PedIsPlayer) \
    X(PedSetFlag) X(PedGetFlag) X(GameGetPedStat) X(GameSetPedStat) X(PedGetPosXYZ) \
    X(PedSetPosXYZ) X(PedSetPosPoint) X(PedGetOffsetInWorldCoords) X(PedFaceHeading) \
    X(PedFaceXYZ) X(PedIsInTrigger) X(PedIsInAreaXYZ) X(PedIsInAreaObject) X(PedFindInAreaXYZ) \
    X(PedFindInAreaObject) X(PedCanSeeObject) X(PedGetTypeToTypeAttitude) \
    X(PedSetTypeToTypeAttitude)
TABLE(g_PedsNatives, PEDS_LIST)

#define PED_ORDERS_LIST(X) \
    X(PedMoveToPoint) X(PedMoveToXYZ) X(PedMoveToObject) X(PedFollowPath) X(PedResumePath) \
    X(PedPathNodeReachedDistance) X(PedWander) X(PedFollowFocus) X(PedStop) X(PedClearObjectives) \
    X(PedRecruitAlly) X(PedDismissAlly) X(PedHasAlly) X(PedRestrictToTrigger) \
    X(PedSetInfiniteSprint)
TABLE(g_PedOrdersNatives, PED_ORDERS_LIST)

#define PLAYER_LIST(X) \
    X(PlayerCreateXYZ) X(PlayerGetPedIndex) X(PlayerSetControl) X(PlayerLockButtonInputsExcept) \
    X(PlayerGetPosXYZ) X(PlayerSetPosPoint) X(PlayerSetPosPointArea) X(PlayerSetPosXYZArea) \
    X(PlayerSetPosXYZ) X(PlayerSetPosSimple) X(PlayerFaceHeading) X(PlayerIsInTrigger) \
    X(PlayerIsInAreaXYZ) X(PlayerIsInAreaObject) X(PlayerGetHealth) X(PlayerSetHealth) \
    X(PlayerSetInvulnerable) X(PlayerStopAllActionControllers) X(PlayerAddMoney) \
    X(PlayerGetPhysicalState) X(PlayerSetWeapon) X(GiveWeaponToPlayer) X(GiveAmmoToPlayer) \
    X(WeaponEquipped) X(PlayerUnequip) X(PlayerHasItem) X(ItemGetCurrentNum) X(ItemSetCurrentNum) \
    X(RemovePlayerItem) X(PlayerRegisterSocialCallbackVsPed) \
    X(PlayerSocialDisableActionAgainstPed)
TABLE(g_PlayerNatives, PLAYER_LIST)

#define RESOURCES_LIST(X) \
    X(PedSetActionNode) X(PedSetActionTree) X(PedSetAITree) X(PedIsPlaying) X(PedMePlaying) \
    X(LoadActionTree) X(RequestActionTree) X(IsActionTreeLoaded) X(LoadAnimationGroup) \
    X(RequestAnimGroup) X(UnLoadAnimationGroup) X(HasAnimGroupLoaded) X(RequestModel) \
    X(WeaponRequestModel) X(VehicleRequestModel) X(PedRequestModel) X(SoundLoadBank) \
    X(SoundUnLoadBank)
TABLE(g_ResourcesNatives, RESOURCES_LIST)

#define PROPS_LIST(X) \
    X(PAnimSetActionNode) X(PAnimIsPlayingNode) X(PAnimExists) X(PAnimRequest) X(PAnimCreate) \
    X(PAnimOpenDoor) X(PAnimCloseDoor) X(PAnimDestroyedByPed) X(ObjectNumProjectileImpacts) \
    X(ObjectFindInArea) X(PickupCreateXYZ) X(CreatePersistentEntity) X(DeletePersistentEntity)
TABLE(g_PropsNatives, PROPS_LIST)

#define SCENES_LIST(X) \
    X(LoadCutscene) X(IsCutsceneLoaded) X(StartCutscene) X(StopCutscene) X(GetCutsceneRunning) \
    X(GetCutsceneTime) X(CutSceneSetActionNode) X(EnterNIS) X(ExitNIS) X(CameraFade) \
    X(CameraSetWidescreen) X(CameraGetActive) X(CameraSetActive) X(CameraSetXYZ) \
    X(CameraLookAtXYZ) X(CameraReturnToPlayer) X(CameraReset) X(CameraSetFOV) X(CameraGetFOV) \
    X(CameraDefaultFOV) X(SoundPlayScriptedSpeechEvent) X(SoundPreloadSpeech) \
    X(SoundSpeechPlaying) X(SoundIsSpeechPreloaded) X(SoundPlayPreloadedSpeech) \
    X(SoundDisableSpeech_ActionTree) X(SoundEnableSpeech_ActionTree) X(LoadCutsceneSound) \
    X(CutSetCutsceneTableSize) X(CutSetCutsceneName)
TABLE(g_ScenesNatives, SCENES_LIST)

#define SYSTEM_LIST(X) \
    X(Wait) X(ThreadYield) X(CreateThread) X(TerminateThread) X(TerminateCurrentScript) \
    X(GetTimer) X(ImportScript) X(LaunchScript) X(LaunchScenarioScript) X(StreamedScriptRequest) \
    X(StreamedScriptHasLoaded) X(StreamedScriptLaunch) X(StreamedScriptTerminate) \
    X(SystemIsReady) X(HasStoryModeBeenSelected) X(SystemShouldMovePlayer) \
    X(SystemResetShouldMovePlayer) X(SystemShouldEndScript) \
    X(SystemAllowMissionManagerToForceRunMissions) X(IsButtonPressed) X(IsButtonBeingPressed) \
    X(IsButtonBeingReleased) X(GetStickValue) X(DistanceBetweenCoords2d) \
    X(DistanceBetweenCoords3d) X(ObjectNameToHashID)
TABLE(g_SystemNatives, SYSTEM_LIST)

// Not recreated, so that the to-do list has addresses to show.
#define UNRECREATED_LIST(X) \
    X(EffectCreate) X(EffectKill) X(VehicleCreateXYZ)
TABLE(g_UnrecreatedNatives, UNRECREATED_LIST)

void RegisterNatives(lua_State* state) {
    luaL_openlib(state, nullptr, g_AreasNatives, 0);
    luaL_openlib(state, nullptr, g_ClockNatives, 0);
    luaL_openlib(state, nullptr, g_EventsNatives, 0);
    luaL_openlib(state, nullptr, g_HudNatives, 0);
    luaL_openlib(state, nullptr, g_MissionsNatives, 0);
    luaL_openlib(state, nullptr, g_PedCombatNatives, 0);
    luaL_openlib(state, nullptr, g_PedsNatives, 0);
    luaL_openlib(state, nullptr, g_PedOrdersNatives, 0);
    luaL_openlib(state, nullptr, g_PlayerNatives, 0);
    luaL_openlib(state, nullptr, g_ResourcesNatives, 0);
    luaL_openlib(state, nullptr, g_PropsNatives, 0);
    luaL_openlib(state, nullptr, g_ScenesNatives, 0);
    luaL_openlib(state, nullptr, g_SystemNatives, 0);
    luaL_openlib(state, nullptr, g_UnrecreatedNatives, 0);
}

}  // namespace natives
