version: 1
about: Simulated. psm1 misses a ring on the base, and opens again while psm2 holds
  another.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm1,ring,red) reachable(psm2,peg,green) reachable(psm2,peg,grey3)
  reachable(psm2,peg,grey4) reachable(psm2,peg,yellow) reachable(psm2,ring,green)
steps:
- step: 1
  time: 0.31
  action: move(psm2,ring,green)
  fluents: ''
- step: 2
  time: 1.9
  action: grasp(psm2,ring,green)
  fluents: at(psm2,ring,green)
- step: 3
  time: 2.3
  action: move(psm1,ring,red)
  fluents: at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
- step: 4
  time: 3.9
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
- step: 5
  time: 5.61
  action: release(psm1)
  fluents: at(psm2,ring,green) closed_gripper(psm1) closed_gripper(psm2) in_hand(psm2,ring,green)
- step: 6
  time: 6.6
  action: move(psm1,ring,red)
  fluents: at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
- step: 7
  time: 7.7
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
- step: 8
  time: 8.1
  action: move(psm1,peg,red)
  fluents: at(psm1,ring,red) at(psm2,ring,green) closed_gripper(psm1) closed_gripper(psm2)
    in_hand(psm1,ring,red) in_hand(psm2,ring,green)
- step: 9
  time: 9.8
  action: move(psm2,peg,green)
  fluents: at(psm1,peg,red) at(psm1,ring,red) at(psm2,ring,green) closed_gripper(psm1)
    closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,green)
- step: 10
  time: 11.4
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) at(psm2,peg,green) at(psm2,ring,green)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,green)
- step: 11
  time: 13.0
  action: release(psm2)
  fluents: at(psm2,peg,green) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
    on(ring,red,peg,red)
