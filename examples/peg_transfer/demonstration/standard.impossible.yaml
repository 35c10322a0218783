version: 1
about: Model-labelled. As in the paper, it says nothing of occupied pegs or of failures.
execution: standard.yaml
impossible:
- before: move(psm2,ring,red)
  cannot: move(psm1,ring,red) move(psm2,peg,red)
  why: out of reach
- before: grasp(psm2,ring,red)
  cannot: extract(psm2,ring,red) move(psm2,center) release(psm2)
  why: nothing is held yet
- before: grasp(psm2,ring,red)
  cannot: grasp(psm2,ring,blue)
  why: the jaws are round another ring
- before: extract(psm2,ring,red)
  cannot: move(psm2,center) move(psm2,peg,green)
  why: the ring is still on its peg
- before: extract(psm2,ring,red)
  cannot: extract(psm2,ring,blue) move(psm1,center)
  why: that ring is not held, and that arm holds nothing
- before: move(psm1,ring,red)
  cannot: release(psm2)
  why: the ring would fall
- before: grasp(psm1,ring,red)
  cannot: release(psm2) release(psm1) extract(psm1,ring,red)
  why: psm1 is at the ring, but does not hold it yet
- before: release(psm2)
  nth: 1
  cannot: move(psm1,peg,red) move(psm2,peg,green)
  why: both arms hold the ring
- before: move(psm1,peg,red)
  cannot: release(psm1)
  why: the ring would fall
