version: 1
about: Simulated. The blue ring lies on the base. psm1 misses it at the handover,
  and opens to try again.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm1,ring,red) reachable(psm2,peg,green) reachable(psm2,peg,grey3)
  reachable(psm2,peg,grey4) reachable(psm2,peg,yellow)
steps:
- step: 1
  time: 0.31
  action: move(psm1,ring,red)
  fluents: on(ring,red,peg,grey1) reachable(psm2,ring,blue)
- step: 2
  time: 1.7
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) on(ring,red,peg,grey1) reachable(psm2,ring,blue)
- step: 3
  time: 2.1
  action: extract(psm1,ring,red)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,red,peg,grey1) reachable(psm2,ring,blue)
- step: 4
  time: 2.9
  action: move(psm1,peg,red)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    reachable(psm2,ring,blue)
- step: 5
  time: 3.7
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    reachable(psm2,ring,blue)
- step: 6
  time: 5.3
  action: move(psm2,ring,blue)
  fluents: on(ring,red,peg,red) reachable(psm2,ring,blue)
- step: 7
  time: 6.9
  action: grasp(psm2,ring,blue)
  fluents: at(psm2,ring,blue) on(ring,red,peg,red) reachable(psm2,ring,blue)
- step: 8
  time: 7.3
  action: move(psm2,center)
  fluents: at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue) on(ring,red,peg,red)
    reachable(psm2,ring,blue)
- step: 9
  time: 8.9
  action: move(psm1,ring,blue)
  fluents: at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 10
  time: 10.1
  action: grasp(psm1,ring,blue)
  fluents: at(psm1,ring,blue) at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2)
    in_hand(psm2,ring,blue) on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 11
  time: 11.81
  action: release(psm1)
  fluents: at(psm2,ring,blue) closed_gripper(psm1) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,red,peg,red) reachable(psm2,ring,blue)
- step: 12
  time: 13.3
  action: move(psm2,center)
  fluents: at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue) on(ring,red,peg,red)
    reachable(psm2,ring,blue)
- step: 13
  time: 14.3
  action: move(psm1,ring,blue)
  fluents: at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 14
  time: 14.9
  action: grasp(psm1,ring,blue)
  fluents: at(psm1,ring,blue) at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2)
    in_hand(psm2,ring,blue) on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 15
  time: 15.3
  action: release(psm2)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,center) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,blue) in_hand(psm2,ring,blue)
    on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 16
  time: 16.5
  action: move(psm1,peg,blue)
  fluents: at(psm1,center) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 17
  time: 17.4
  action: release(psm1)
  fluents: at(psm1,peg,blue) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,red,peg,red) reachable(psm1,ring,blue)
