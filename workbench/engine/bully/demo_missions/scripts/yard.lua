function main()
  DATLoad("yard.dat", 0)
  AreaSignalAreaTransitionReadyToLoad()
  WaitUntil(SystemShouldEndScript)
end
