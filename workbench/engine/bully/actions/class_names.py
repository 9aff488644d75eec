"""The names of the classes that the retail files use. A file stores only their hashes."""

from functools import cache

from workbench.engine.bully.hashes import name_hash


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


CONDITION_NAMES = _names("""
    AIConditionGroup AIIsPlaying AcquireAuthorityFocus AcquireFactionFocus AcquireFocus AcquirePOI
    AcquirePunishableTarget AcquireTarget ActionNodePlayTime ActionNodePlayTimePast
    ActionNodeRequest ActionRequest ActionRequestButton AllyFollowerConditionGroup AllyIsInCombat
    AllyLeaderConditionGroup AltWeaponCollisionType AnimationGroupLoaded AnimationParametric
    AttackPhase AttackTimer Attacked AttackerConditionGroup AttacksDisabled AttemptAnchorToVehicle
    BalanceMeterPosition BikeIsUpright BikeSprintAmount BlockTimer ButtonState CameraActive
    CameraAllowScriptedChange CameraBlending CameraDesired CameraDesiredReset CameraFading
    CameraInWidescreen CameraLocked CanGetOffVehicleHere CanGetOffVehicleHereLeft
    CanGetOnVehicleHere CanGetOnVehicleLeftSide CanGetOnVehicleRightSide CanPathToEntity
    CanPropSetUsageState CatchProjectile CharacterSize CheckActionTimer CheckWeather Clothing
    ClothingSpecialKiss ClothingStyle ClothingWarmthFactor CollisionStart CollisionWeaponType
    ConditionFlag ConditionGroup Controller ConversationActive Damage DamageFromBurningFire
    DamagePending DayCond DetectGrenade DetectProjectile DistToGround DistToTarget
    DodgeballBallCount DodgeballBallLocation DodgeballBallState DodgeballCanPathTo
    DodgeballCanPickup DodgeballGameFlag DodgeballGameOver DodgeballMessage DodgeballPedFlag
    DodgeballPedInArea DodgeballPedLocation EngageDistance EntitySpeed EvaluatedEntityType
    FactionNear FactionScan False FightClass FightToken FindSnow FindSurface FindTandemHelper
    FireInRange FocusConditionGroup FrontEndActive GrapplingHookAnchord HasAllyMorale HasAllyState
    HasEnoughCash HasGiftItemOfType HasGrappleTarget HasLineOfSightToPlayer HasNewAudibleStimulus
    HasNodeCooldown HasPlayerMaxItems HasRangedWeapon HasSpeechEvent HasSweptSphereCollision
    HaveDynamicPOI HaveIAssaultedTargetPed HaveIAttacked HaveIDismissedTargetPed HavePOI
    HavePOIOfType Health HearPlayerFootsteps HitByPed HitFlagClear HitLocation HitTime
    HudComponentVisible HumiliationGroupIs IgnoreAttacks InAttackCone InBikeRace InCar InCombatZone
    InTriggerVolume Interval IsAllyFollower IsAllyLeader IsAuthority IsAvoiding IsDayTime IsElderly
    IsEmotionTowardsPlayer IsEmotionTowardsTarget IsFemale IsGuarding IsHangingOut
    IsHealthAtHumiliationLevel IsHungUp IsIgnoreTruants IsInFactionWithStimulusObject IsInFight
    IsInsideTether IsMissionActive IsMissionSpecific IsNISorCutsceneRunning IsObjectiveVehicleOwner
    IsOnSnow IsPatrolPed IsPlayer IsPlayerFacingMirror IsPlayerFatigued IsPlayerNearby IsPlayerTired
    IsPowerSliding IsReadyToBeKissed IsRegisteredAsGirlfriend IsRumbleModeAmbient
    IsRumbleModeMission IsScenarioPed IsScriptedAmbient IsSocialInitialAction
    IsSocialInitialReaction IsSocialStateAct IsSocialStateWait IsSocialTarget IsSocializing
    IsSocializingWithPlayer IsSoundBankLoaded IsSpeechBusy IsSpeechPreloaded IsSpeechStreamFree
    IsStationary IsStealthMissionChar IsStimulusObject IsStimulusPriority IsStrafing
    IsTakingPictureFreeze IsTandemHelper IsTargetAttackRightsTaken IsTargetBusySocializing
    IsTargetInRange IsTargetOnBike IsTargetOutOfReach IsTargetProp IsTethered IsUsingDoor
    IsWantingToSocialize IsWeaponFiredWhenDropped JoinCombatZone LastSurfaceOn LineOfFireClear
    LiquidLevel LiquidType LuaCond MePlaying MePlayingDefaultNeutralState MissionAvailable
    MissionCanLaunch MissionCond MissionInClass MissionSuccessCount MissionUnlocked MotionCycle
    MotionIntention MotionIntentionSpeed NOT NearbyDockLocation NearbyFleeDockLocation NeedsToDive
    NumAuthorityInPursuit OR Objective ObjectiveOfType OnBike OnMission OnVehicleOfClass
    OpeningBranchChildHasChild POIClearOfPeds ParametricTime PedConditionGroup PedFightingSystem
    PedFlags PedInConversation PedIsDriver PedIsInOutfit PedIsTrigger PedModelID PedSphereHit
    PedType PedVelocity PercentageHealth PlayerHasPunishmentOfType PlayerHasPunishmentPoints
    PlayerHasRequiredGift PlayerInTriggerVolume PlayerIsInStealthProp PlayerUseSocialOverride Print
    PropAttached PropDisplayUseText PropFlags PropLifeTime PropModelID PropPedIsUsingMe
    PropTargetHeight PropTargetInteractive PropTargetIsTwoHanded Random RangeToFocus
    RangeToObjectiveVehicle RangeToTarget RelativePosition RunningAttack ScriptSaveData Season
    SensePlayer SensePlayerDuration SenseTargetNow SetPedFlags ShouldAllowApology ShouldSocialize
    SizeOfGroup SocialActionInterrupted SocialAnimIs SocialEmotionIs SocialScriptCallback
    SocialTypeAUTH SocialTypeBULLY SocialTypeFAT SocialTypeGEN SocialTypeGIRL SocialTypeNERD
    SocialTypeNERDGIRL SocialTypeOLD SpecialPoints Spotted Sprint Stat StealthBehavior Steering
    Stimulus StimulusRepeated SurfaceGrade TargetAttacker TargetByType TargetClothing
    TargetConditionGroup TargetFaction TargetFriendsAttacker TargetHealth TargetIsVisible
    TargetMyTargetsProp TargetMyTargetsVehicle TargetPed TargetPlayersGF TargetPlaying
    TargetProjectile TargetProp TargetPropClearOfPeds TargetProxyProp TargetRelativeCharacterSize
    TargetRelativeHeight TargetRelativeOrientation TargetRelativePedCollisionSpheres
    TargetRelativePosition TargetStimulusEntityObject TargetStimulusEntitySubject
    TargetStimulusObject TargetStimulusSubject TargetVehicle TargetVehicleBike TargetVehicleCar
    TargetVehicleIs TargetVehicleIsAlreadyOccupied TargetVehicleIsLastVehicleUsed
    TargetVehicleIsPlaying TargetVehicleOwnerDifferentFaction TargetedByPlayer TargetedByTarget
    TargetsPunishPoints TestRequiredGiftType ThisNodeIsNotPlaying ThisNodeIsPlaying TimeCond
    TimeSincePedalling UseSocialOverride VehicleWheelsOnGround VisibleArea WallHitDirection
    WeaponAmmo WeaponCanBeUsedOnBike WeaponCount WeaponDamaged WeaponDesired WeaponDesiredIsEquiped
    WeaponDesiredIsFocusWeapon WeaponEquiped WeaponEquipedSocket WeaponEquipedType WeaponFlags
    WeaponHudLocked WeaponIsInventory WeaponIsThrowable WeaponLastHitBy WeaponModelRequest
    WeaponNeedInit WeightedRandom
""")

TRACK_NAMES = _names("""
    AIButes AISocialSpeechEvent AcceptGift ActionMapButes ActionNodeRequest
    ActionRegisterButtonHistory ActionRequest ActivateDoor AddForce AllowSwitchGoofyFoot AmmoChange
    Animation AnimationDoorControl AnimationDriverRotation AnimationDriverSteer
    AnimationDriverStruggle AnimationDriverTargetSync AnimationGroupRelease AnimationLocoSync
    AnimationParametric AnimationReverseParametric ArcadeRaceCameraButes AreaTransitionButes
    AttachedEffect AttackObjective AttackOnBike AttackProp AttackPropObjective AttackTimerReset
    AttackVehicle AttackVehicleObjective BalanceMeter BikeButes BikeSoundStateTrack BlendBikeToPos
    Block BodyMotionBlur Brake ButtonTriggerButes CameraFade CameraGetParametric CameraIrisControl
    CameraLock CameraSet CameraSetDesiredActive CameraSetLimit CameraShake CameraShot CameraXYZ
    CameraZoomControl CancelConversation CheerFight Cinematic CinematicButes CinematicShotButes
    CinematicShotGroupButes CleanupDeadSoundLoops ClearCurrentObjective ClearCurrentStimulus
    ClearObjectives ClearPOI ClearStimulus Coast CoasterCamButes Collision CombatLoco
    ComboCounterAddTrack ComboCounterSetTrack CompletionDisplay Controller CreateStimulus
    CrosshairButes Damage DamageFalling DamageFallingHandle DamageHandle DamageTarget Death
    DebugPlayerButes DetachEffect DeteriorateAttitudeToAttacker DeteriorateAttitudeToTarget
    DialogAnimation DialogJointDriver DialogLine DialogShot DisableFightTokens DismissAlly
    DismissAllySelf Dock DodgeballAIButes DodgeballAIRampButes DodgeballArenaButes DodgeballCamButes
    DodgeballCameraView DodgeballCatchBall DodgeballChangePlayer DodgeballFollowPath
    DodgeballGameButes DodgeballGameIdle DodgeballGameTimer DodgeballGetBallAI DodgeballGotoAI
    DodgeballIdleAI DodgeballLeadAI DodgeballLocationCollision DodgeballPedMarker
    DodgeballPedSetDuck DodgeballPhysicsButes DodgeballPickupBall DodgeballReset
    DodgeballSetGameFlag DodgeballSetMessage DodgeballSetPath DodgeballSetPedFlag DodgeballSetTurn
    DodgeballSidelineAI DodgeballSidelineLeadAI DodgeballSupportAI DodgeballTarget
    DodgeballTargetSetPedFlag EquipRangedWeapon EvadeGrenade EvadeProjectile Execute ExecuteOnTarget
    ExtinguisherFire FPPassengerGetOff FPPassengerGetOn FaceDiveEntity FaceHitDirection
    FaceObjective FaceStimulus FaceTarget FacialEye FacialEyeBrow FacialEyeLid FacialMouth
    FightCamButes FightCollisionButes FirstPersonCamButes Flee FleeObjective FleeOnPathOnBike
    FleeOnRoadOnBike FollowCam3Butes FollowFocus FollowFocusOnBike FollowPath FollowTargetOnBike
    ForceFeedback FreezeBike FrisbeeButes GameTimer GetOffVehicle GetOnVehicle GiveArmorBonus
    GiveItemToPlayer GivePunishmentPointsToPlayer GivePunishmentPointsToTarget GiveTargetToFocus
    GlobalSpineControlButes Gravity Greet GroundImpact GuardLoco HUDFlashBlip HaltVehicle HangOut
    HitAnimation HitReact HoldState Hop HudComponentFlashing HudComponentVisibility Idle IkDetach
    IncKissCount InvestigateArea JointDriver JointDriverParametric JumpLoco KeepDistanceLoco
    Locomotion LocomotionAnimationNew LocomotionCycle LocomotionEvent LocomotionJump
    LocomotionLiquid LocomotionRetard LookAround ManageTargets Menu MenuButes MiscGameButes Mission
    MissionButtonTrigger MissionCharTriggerTrack MissionData MissionDoorLockTrack
    MissionDoorTriggerTrack MotionBlur MoveAwayFromStimulus MoveObjective MoveToPOI MoveToStimulus
    MoveToVehicle NISobject NeverOffscreen NotifyOnHear NotifyOnMissionCritical NotifyOnSightPlayer
    ObjectButes OffsetCamButes Opportunity OpportunityElseAction OpportunityRandomLatch
    OpportunityStruggle OrientOffSet PassBall PedReset PhotoButes PickUpBike PickupButes
    PickupListButes Play PlayCatchObjective PlayOnProp PlayOnTarget PlayerAwarenessButes PlayerButes
    PlayerSocialSpeechEvent PlayerSocializing Print ProjectileButes ProjectileCover ProjectilePickup
    PropAlterObstacle PropAnimAttachToPropAnim PropAnimRemoveAttachment PropAnimation
    PropAnimationParametric PropAttach PropAttachEx PropAttachToProp PropButes PropDetach
    PropDetachEx PropEntityFlagsTrack PropExtraButes PropFlags PropGeometry PropGetDesired
    PropInteract PropPickup PropReleaseUsageState PropRemoveAttachment PropRotateProxy
    PropScatterAttachment PropSetDesired PropSetInTransition PropSetPedAction PropSetSocket
    PropSetUsageState PropSpawn PropStartLife PropUseText PunishableTargetThreatened PunishmentButes
    PurchaseItem PursuitLoco Race RadarButes RailDriver RandomDiceRoll RangedWeaponFire RatLoco
    RecruitAllySelf RegisterAsGirlfriend RemoveAllQueuedSpeech RemoveObjective RenderFirstPerson
    RideAround ScreenFxDizzyTrack Script ScriptedAmbient SeekEntityPosition SeekToSnow SeekToSurface
    SelectBestDirTossTarget Sequence SetActionTimer SetAllyMorale SetAllyState SetDesiredSpeed
    SetEmotionTowardsPlayer SetEmotionTowardsTarget SetEntityFlags SetHealth SetInStealthProp
    SetMotionIntention SetOverheadIcon SetPedFlags SetPosRot SetSocialWaitTime SetTarget
    SetTargetAsGrappleTarget SetWantsToSocializeWithTarget SetWeaponFlags SetWeaponInfo ShopSetState
    SitDown SlingerObjective SoccerPButes Socialize SocializeActionComplete SoundFX SoundFX2D
    SoundFXRecycle SoundLoop SoundTimedBankLoad Spawn SpecialIncreaseTrack SpecialIncrementCharge
    SpecialPointsAddTrack Spectator SpeechStartTrack SpeechTrack SpeedUp SpineControl
    SpineControlDisable SpineControlSetTarget SpineControlWeightButes SprintIncreaseTrack
    SprintIncrementCharge StatAddToInt Steer StimulusButes StopSocializing StoreCamButes
    StruggleButtonOff StruggleButtonOn SurfaceSoundRangeButes Sync TaggingButes TandemHelperClear
    Target TargetAttackRightsAcquire TargetAttackRightsRelease TargetClear TargetGrappleRelease
    TargetLock TargetOverrideReset TargetPlayer TargetSync Teacher TetherClear TetherLoco TextGood
    TimeCycleButes TimePeriodButes Trace TrafficButes TransferComboToSpecialTrack
    TutorialCompleteActive TutorialShowMessage UpdateFirstPerson VehicleAnimation
    VehicleAnimationParametric VehicleCamButes VehicleFlagForAction WaitForTargetLoco Wander
    WarnTarget WeaponAnimation WeaponCollision WeaponFX WeaponFire WeaponFireAmmo WeaponFireFrisbee
    WeaponFireOffset WeaponFireSpecificOrientation WeaponFireStartOffset WeaponImpulse
    WeaponIncrementCharge WeaponMinigameImpulse WeaponPlayerFireAutoTarget
    WeaponRemoveCollisionProjectile WeaponSetCharge WeaponSetNextDamageLevel WeaponSpawnDamageEffect
    WeaponTargetImpulse WorldAnchorSet Wrestle fxBreath fxCeiling fxDecal
""")


@cache
def _by_hash() -> dict[int, str]:
    return {name_hash(name): name for name in CONDITION_NAMES | TRACK_NAMES}


def class_name(class_hash: int) -> str:
    return _by_hash().get(class_hash, f"#{class_hash:08x}")
