GlobalImportScript("demo/library.lua")
NS_ON()

function gamemain()
  WaitUntil(SystemIsReady)
  AreaRegisterAreaScript(YARD, "areas/yard.lua")
  AreaRegisterAreaScript(HALL, "areas/hall.lua")
  DATLoad("school.dat", 1)
  DATInit()
  ClockSetTickRate(60, 30)
  local x, y, z = GetPointFromPointList(POINTLIST._START_OFFICE, 1)
  PlayerCreateXYZ(x, y, z)
  WaitUntil(HasStoryModeBeenSelected)
  if SystemShouldMovePlayer() then
    SystemResetShouldMovePlayer()
    PlayerSetPosPoint(POINTLIST._START_OFFICE)
  end
  SystemAllowMissionManagerToForceRunMissions()
  while true do Wait(1000) end
end
