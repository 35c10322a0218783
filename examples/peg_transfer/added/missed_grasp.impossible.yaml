version: 1
about: Model-labelled.
execution: missed_grasp.yaml
impossible:
- before: release(psm1)
  nth: 1
  cannot: move(psm1,ring,red) move(psm1,center) extract(psm1,ring,red)
  why: the jaws closed on nothing
- before: move(psm1,peg,red)
  cannot: grasp(psm1,ring,red) release(psm1)
  why: the ring is held already, and is over no peg
