version: 1
about: Model-labelled.
execution: waiting_at_centre.yaml
impossible:
- before: grasp(psm1,ring,blue)
  cannot: release(psm1) release(psm2) extract(psm1,ring,blue)
  why: psm1 is at the ring, but does not hold it yet
- before: move(psm1,ring,blue)
  cannot: release(psm1)
  why: the gripper is open
- before: move(psm1,peg,red)
  cannot: release(psm2)
  why: the other arm holds a different ring
- before: release(psm2)
  nth: 1
  cannot: move(psm1,center) extract(psm1,ring,blue) extract(psm2,ring,blue)
  why: both arms hold the ring
- before: move(psm2,ring,green)
  nth: 1
  cannot: move(psm2,peg,grey3)
  why: the green ring is on that peg
