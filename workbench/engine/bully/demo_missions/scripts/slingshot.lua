-- Breakable props with hash events, then moving targets.
local SLINGSHOT, MARBLE = 303, 304
local WINDOWS, TO_BREAK = 5, 3

function MissionSetup()
  Begin("slingshot.dat", "START_SLINGSHOT")
  WaitUntil(function() return WeaponRequestModel(SLINGSHOT) end)
  GiveWeaponToPlayer(SLINGSHOT)
  for number = 1, WINDOWS do PAnimCreate(TRIGGER["demo_window" .. number]) end
end

local function BreakWindows()
  local broken = 0
  local objective = MissionObjectiveAdd("Lock on and fire at the windows: ~i~ to go.")
  for number = 1, WINDOWS do
    local name = "demo_window" .. number
    RegisterHashEventHandler(ObjectNameToHashID(name), 3, function()
      if PAnimDestroyedByPed(TRIGGER[name]) == gPlayer then broken = broken + 1 end
    end)
  end
  WaitUntil(function()
    MissionObjectiveUpdateParam(objective, 0, TO_BREAK - broken)
    return broken >= TO_BREAK
  end)
  MissionObjectiveComplete(objective)
end

local function StopRunners()
  local runners = {}
  for number = 1, 2 do
    runners[number] = PedCreatePoint(MODELENUM._demo_bully, POINTLIST._RUNNERS, number)
    PedSetHealth(runners[number], 22)
    PedFollowPath(runners[number], PATH._LAPS, LOOP, JOG, nil, number * 2 - 1)
  end
  RegisterGlobalEventHandler(7, function(victim, attacker)
    if attacker == gPlayer and PedGetLastHitWeapon(victim) ~= MARBLE then
      MissionFail(true, true, "That was not the slingshot.")
    end
  end)
  WaitUntil(function() return PedIsDead(runners[1]) and PedIsDead(runners[2]) end)
end

function main()
  FailAfter(100)
  Objective("Go to the firing line.", POINTLIST._FIRING_LINE, function()
    WaitForTrigger(gPlayer, TRIGGER._FIRING_LINE)
  end)
  Objective("Take out the slingshot (next).", nil, function()
    WaitUntil(function() return WeaponEquipped(SLINGSHOT) end)
  end)
  BreakWindows()
  Objective("Stop both runners. A longer draw hits harder.", nil, StopRunners)

  MinigameSetCompletion("Target Practice", true, 1000)
  MinigameAddCompletionMsg("Seconds to spare:", MissionTimerGetTimeRemaining())
  MissionTimerStop()
  WaitUntil(function() return not MinigameIsShowingCompletion() end)
  MissionSucceed(true, false, false)
end
