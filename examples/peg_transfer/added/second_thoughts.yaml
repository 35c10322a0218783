version: 1
about: Simulated. A handover that each arm breaks off once, while psm1's open
  jaws are round the ring.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm2,peg,green) reachable(psm2,peg,grey3)
  reachable(psm2,peg,grey4) reachable(psm2,peg,yellow)
steps:
- step: 1
  time: 0.31
  action: move(psm2,ring,red)
  fluents: on(ring,red,peg,grey3) reachable(psm2,ring,red)
- step: 2
  time: 1.7
  action: grasp(psm2,ring,red)
  fluents: at(psm2,ring,red) on(ring,red,peg,grey3) reachable(psm2,ring,red)
- step: 3
  time: 2.1
  action: extract(psm2,ring,red)
  fluents: at(psm2,peg,grey3) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    on(ring,red,peg,grey3) reachable(psm2,ring,red)
- step: 4
  time: 2.9
  action: move(psm2,center)
  fluents: at(psm2,peg,grey3) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    reachable(psm2,ring,red)
- step: 5
  time: 3.8
  action: move(psm1,ring,red)
  fluents: at(psm2,center) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 6
  time: 5.1
  action: extract(psm2,ring,red)
  fluents: at(psm1,ring,red) at(psm2,center) at(psm2,ring,red) closed_gripper(psm2)
    in_hand(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 7
  time: 5.2
  action: move(psm1,peg,blue)
  fluents: at(psm1,ring,red) at(psm2,center) at(psm2,ring,red) closed_gripper(psm2)
    in_hand(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 8
  time: 6.4
  action: move(psm1,ring,red)
  fluents: at(psm1,peg,blue) at(psm2,center) at(psm2,ring,red) closed_gripper(psm2)
    in_hand(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 9
  time: 7.5
  action: move(psm2,peg,green)
  fluents: at(psm1,ring,red) at(psm2,center) at(psm2,ring,red) closed_gripper(psm2)
    in_hand(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 10
  time: 9.2
  action: move(psm2,center)
  fluents: at(psm2,peg,green) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    reachable(psm2,ring,red)
- step: 11
  time: 10.1
  action: move(psm1,ring,red)
  fluents: at(psm2,center) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 12
  time: 11.4
  action: move(psm2,center)
  fluents: at(psm1,ring,red) at(psm2,center) at(psm2,ring,red) closed_gripper(psm2)
    in_hand(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 13
  time: 13.01
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) at(psm2,center) at(psm2,ring,red) closed_gripper(psm2)
    in_hand(psm2,ring,red) reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 14
  time: 13.4
  action: release(psm2)
  fluents: at(psm1,center) at(psm1,ring,red) at(psm2,center) at(psm2,ring,red)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,red)
    reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 15
  time: 14.6
  action: move(psm1,peg,red)
  fluents: at(psm1,center) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    reachable(psm1,ring,red) reachable(psm2,ring,red)
- step: 16
  time: 15.5
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    reachable(psm1,ring,red)
