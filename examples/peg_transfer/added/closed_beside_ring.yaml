version: 1
about: Model-written, not simulated. No execution shows jaws that have closed right beside a ring.
always: reachable(psm1,peg,red) reachable(psm1,peg,grey1) reachable(psm1,ring,red)
steps:
- fluents: on(ring,red,peg,grey1) at(psm1,ring,red) closed_gripper(psm1)
  cannot: grasp(psm1,ring,red) extract(psm1,ring,red)
- fluents: at(psm1,ring,red) closed_gripper(psm1)
  cannot: extract(psm1,ring,red) move(psm1,center)
