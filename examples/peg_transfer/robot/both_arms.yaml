version: 1
about: Simulated. Each arm places a ring on its own side, at the same time.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm1,ring,red) reachable(psm2,peg,green) reachable(psm2,peg,grey3)
  reachable(psm2,peg,grey4) reachable(psm2,peg,yellow) reachable(psm2,ring,yellow)
steps:
- step: 1
  time: 0.31
  action: move(psm1,ring,red)
  fluents: on(ring,red,peg,grey1) on(ring,yellow,peg,grey4)
- step: 2
  time: 0.31
  action: move(psm2,ring,yellow)
  fluents: on(ring,red,peg,grey1) on(ring,yellow,peg,grey4)
- step: 3
  time: 1.7
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) on(ring,red,peg,grey1) on(ring,yellow,peg,grey4)
- step: 4
  time: 2.0
  action: grasp(psm2,ring,yellow)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) at(psm2,ring,yellow) closed_gripper(psm1)
    in_hand(psm1,ring,red) on(ring,red,peg,grey1) on(ring,yellow,peg,grey4)
- step: 5
  time: 2.1
  action: extract(psm1,ring,red)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) at(psm2,ring,yellow) closed_gripper(psm1)
    in_hand(psm1,ring,red) on(ring,red,peg,grey1) on(ring,yellow,peg,grey4)
- step: 6
  time: 2.4
  action: extract(psm2,ring,yellow)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,yellow)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,yellow)
    on(ring,red,peg,grey1) on(ring,yellow,peg,grey4)
- step: 7
  time: 2.9
  action: move(psm1,peg,red)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,yellow)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,yellow)
- step: 8
  time: 3.2
  action: move(psm2,peg,yellow)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,yellow)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,yellow)
- step: 9
  time: 3.7
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) at(psm2,ring,yellow) closed_gripper(psm1)
    closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,yellow)
- step: 10
  time: 4.0
  action: release(psm2)
  fluents: at(psm1,peg,red) at(psm1,ring,red) at(psm2,peg,yellow) at(psm2,ring,yellow)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,yellow)
