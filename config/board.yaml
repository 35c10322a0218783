# The default board. Lengths are metres; colours are red, green and blue from 0 to 255.
# The origin is the centre of the top face, with z up and +x toward psm1.
version: 1
size: [0.12, 0.11]
colour: [215, 215, 210]
ring_size: {diameter: 0.020, section: 0.003}
peg_size: {diameter: 0.004, height: 0.020}

# Each ring belongs on the peg of the same name.
rings:
  red: {colour: [210, 35, 35]}
  blue: {colour: [35, 80, 215]}
  green: {colour: [35, 170, 60]}
  yellow: {colour: [230, 205, 30]}

pegs:
  red: {at: [0.0323, 0.0134], colour: [210, 35, 35]}
  blue: {at: [0.0323, -0.0134], colour: [35, 80, 215]}
  green: {at: [-0.0323, 0.0134], colour: [35, 170, 60]}
  yellow: {at: [-0.0323, -0.0134], colour: [230, 205, 30]}
  grey1: {at: [0.0134, 0.0323], colour: [130, 130, 130]}
  grey2: {at: [0.0134, -0.0323], colour: [130, 130, 130]}
  grey3: {at: [-0.0134, 0.0323], colour: [130, 130, 130]}
  grey4: {at: [-0.0134, -0.0323], colour: [130, 130, 130]}

# Each arm works in its own half and in a strip at the centre.
reach:
  psm1: {x: [-0.008, 0.06], y: [-0.055, 0.055]}
  psm2: {x: [-0.06, 0.008], y: [-0.055, 0.055]}

# Where a ring is held for a handover.
center: [0.0, 0.0, 0.035]
