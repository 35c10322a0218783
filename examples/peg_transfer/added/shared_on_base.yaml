version: 1
about: Simulated. Both arms take hold of a ring on the base, away from the handover
  point.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm2,peg,green) reachable(psm2,peg,grey3)
  reachable(psm2,peg,grey4) reachable(psm2,peg,yellow)
steps:
- step: 1
  time: 0.31
  action: move(psm1,ring,red)
  fluents: reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 2
  time: 1.8
  action: move(psm2,ring,red)
  fluents: at(psm1,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 3
  time: 3.3
  action: grasp(psm2,ring,red)
  fluents: at(psm1,ring,red) at(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 4
  time: 3.7
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    reachable(psm2,ring,red)
- step: 5
  time: 4.1
  action: release(psm2)
  fluents: at(psm1,ring,red) at(psm2,ring,red) closed_gripper(psm1) closed_gripper(psm2)
    in_hand(psm1,ring,red) in_hand(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 6
  time: 5.5
  action: extract(psm1,ring,red)
  fluents: at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red) reachable(psm1,ring,red)
- step: 7
  time: 6.3
  action: move(psm1,center)
  fluents: at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red) reachable(psm1,ring,red)
- step: 8
  time: 6.8
  action: extract(psm1,ring,red)
  fluents: at(psm1,center) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 9
  time: 6.9
  action: move(psm1,peg,red)
  fluents: at(psm1,center) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 10
  time: 7.8
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    reachable(psm1,ring,red)
