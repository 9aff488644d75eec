-- An ally who follows through doors, and prefects who must not see him.
local friend
local prefects = {}

local function Patrol(path)
  local x, y, z = GetPointFromPath(path, 0)
  local prefect = PedCreateXYZ(MODELENUM._demo_prefect, x, y, z)
  PedFollowPath(prefect, path, TO_AND_FRO, WALK)
  AddBlipForChar(prefect, 0, 0)
  table.insert(prefects, prefect)
end

function KeepWatch()
  while true do
    for _, prefect in ipairs(prefects) do
      if PedCanSeeObject(prefect, friend, PED) then
        MissionFail(true, true, "A prefect saw your friend.")
      end
    end
    Wait(0)
  end
end

function MissionSetup()
  Begin("escort.dat", "START_ESCORT")
  friend = PedCreatePoint(MODELENUM._demo_nerd, POINTLIST._FRIEND)
  PedSetMissionCritical(friend, true, function() MissionFail(true, true, "Your friend is out cold.") end)
  PAnimCreate(TRIGGER._DEMO_DOOR_STORE)
  Patrol(PATH._YARD_BEAT)
end

function main()
  Say(friend, 1, "I have no hall pass. Get me to the store room unseen.")
  PedRecruitAlly(gPlayer, friend)
  FailAfter(100)
  local watch = CreateThread("KeepWatch")
  EnterSchool("Take him into the school while the prefect looks away.")

  AreaDisablePatrolPath(PATH._YARD_BEAT)
  Patrol(PATH._HALL_BEAT)
  Objective("Get him into the store room.", POINTLIST._STORE, function()
    WaitForTrigger(friend, TRIGGER._STORE)
  end)
  TerminateThread(watch)
  MissionTimerStop()
  PedDismissAlly(gPlayer, friend)
  Say(friend, 2, "Here. It was my lunch money.")
  PlayerAddMoney(500)
  MissionSucceed(true, false, true)
end
