"""Action trees: the data that drives pedestrians, props and the mission list."""
