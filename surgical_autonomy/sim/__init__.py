"""The simulated world: arms, rings, camera and scorer."""
