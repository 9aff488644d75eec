-- A cutscene, a trigger that starts a scuffle, a door into another area, and a scene.
function MissionSetup()
  Begin("office.dat", "START_OFFICE")
  PlayCutscene("arrival")
end

local function StartScuffle()
  local bully = PedCreatePoint(MODELENUM._demo_bully, POINTLIST._SCUFFLE, 1)
  local victim = PedCreatePoint(MODELENUM._demo_nerd, POINTLIST._SCUFFLE, 2)
  PedAttack(bully, victim, 3)
  RegisterTriggerEventHandler(TRIGGER._MID_YARD, 1, nil)
end

function main()
  RegisterTriggerEventHandler(TRIGGER._MID_YARD, 1, StartScuffle)
  EnterSchool("Go in by the school's front door (grapple opens it).")

  local teacher = PedCreatePoint(MODELENUM._demo_teacher, POINTLIST._DESK)
  Objective("Report to the office.", POINTLIST._DESK, function()
    WaitForTrigger(gPlayer, TRIGGER._OFFICE)
  end)

  PlayerSetControl(0)
  EnterNIS()
  CameraSetWidescreen(true)
  CameraSetXYZ(-3, 307.5, 2, 0, 311, 1.2)
  PedSetActionNode(teacher, "/Global/Scenes/Wave", "Act/Scenes.act")
  Say(teacher, 1, "The new one, are you? Then you are late already.")
  ExitNIS()
  MissionSucceed(true, false, true)
end
