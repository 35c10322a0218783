version: 1
about: Model-labelled.
execution: shared_on_base.yaml
impossible:
- before: grasp(psm1,ring,red)
  cannot: release(psm2) move(psm1,center)
  why: psm1 is at the ring, but does not hold it yet
- before: release(psm2)
  cannot: move(psm1,peg,red) move(psm2,peg,green) move(psm1,center) extract(psm1,ring,red)
  why: both arms hold the ring
