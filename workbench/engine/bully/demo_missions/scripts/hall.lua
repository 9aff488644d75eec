function main()
  AreaSignalAreaTransitionReadyToLoad()
  WaitUntil(SystemShouldEndScript)
end
