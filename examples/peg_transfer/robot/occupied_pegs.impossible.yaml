version: 1
about: Model-labelled.
execution: occupied_pegs.yaml
impossible:
- before: extract(psm1,ring,red)
  nth: 1
  cannot: move(psm1,peg,grey1) move(psm1,center)
  why: the ring is still on its peg
- before: extract(psm1,ring,red)
  nth: 1
  cannot: extract(psm1,ring,blue)
  why: another ring is held
- before: move(psm1,peg,grey1)
  cannot: move(psm1,peg,red)
  why: the blue ring is on that peg
- before: move(psm1,peg,grey1)
  cannot: move(psm1,ring,blue)
  why: the gripper is closed
