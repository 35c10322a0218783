# The red ring starts on its own side, so it has to cross and come back.
version: 1
rings:
  red: grey1
  blue: grey4
