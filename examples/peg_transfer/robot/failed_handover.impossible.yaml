version: 1
about: Model-labelled.
execution: failed_handover.yaml
impossible:
- before: move(psm1,ring,red)
  cannot: move(psm1,ring,blue) move(psm1,peg,green)
  why: out of reach
- before: move(psm1,ring,red)
  cannot: grasp(psm1,ring,red)
  why: the arm is not at the ring
- before: grasp(psm1,ring,red)
  cannot: extract(psm1,ring,red) move(psm1,center) release(psm1)
  why: nothing is held yet
- before: release(psm1)
  nth: 2
  cannot: move(psm1,ring,red)
  why: the jaws closed on nothing, and have to open first
- before: grasp(psm1,ring,blue)
  nth: 1
  cannot: release(psm2)
  why: the ring would fall
- before: release(psm2)
  cannot: move(psm1,peg,blue) move(psm2,peg,green)
  why: both arms hold the ring
