version: 1
about: Simulated. psm1 goes on working while psm2 holds a ring on its peg, and
  then at the centre.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm1,ring,red) reachable(psm2,peg,green) reachable(psm2,peg,grey3)
  reachable(psm2,peg,grey4) reachable(psm2,peg,yellow) reachable(psm2,ring,green)
steps:
- step: 1
  time: 0.31
  action: move(psm2,ring,blue)
  fluents: on(ring,blue,peg,grey4) on(ring,green,peg,grey3) on(ring,red,peg,grey1)
    reachable(psm2,ring,blue)
- step: 2
  time: 2.0
  action: grasp(psm2,ring,blue)
  fluents: at(psm2,ring,blue) on(ring,blue,peg,grey4) on(ring,green,peg,grey3)
    on(ring,red,peg,grey1) reachable(psm2,ring,blue)
- step: 3
  time: 2.4
  action: move(psm1,ring,red)
  fluents: at(psm2,peg,grey4) at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey3) on(ring,red,peg,grey1) reachable(psm2,ring,blue)
- step: 4
  time: 3.7
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,blue) closed_gripper(psm2)
    in_hand(psm2,ring,blue) on(ring,blue,peg,grey4) on(ring,green,peg,grey3) on(ring,red,peg,grey1)
    reachable(psm2,ring,blue)
- step: 5
  time: 4.1
  action: extract(psm1,ring,red)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,blue)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey3) on(ring,red,peg,grey1) reachable(psm2,ring,blue)
- step: 6
  time: 4.9
  action: move(psm1,peg,blue)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,blue)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey3) reachable(psm2,ring,blue)
- step: 7
  time: 5.9
  action: extract(psm2,ring,blue)
  fluents: at(psm1,peg,blue) at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,blue)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey3) reachable(psm2,ring,blue)
- step: 8
  time: 6.7
  action: move(psm2,center)
  fluents: at(psm1,peg,blue) at(psm1,ring,red) at(psm2,peg,grey4) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,blue)
    on(ring,green,peg,grey3) reachable(psm2,ring,blue)
- step: 9
  time: 7.6
  action: move(psm1,peg,red)
  fluents: at(psm1,peg,blue) at(psm1,ring,red) at(psm2,center) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,blue)
    on(ring,green,peg,grey3) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 10
  time: 8.4
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) at(psm2,center) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,blue)
    on(ring,green,peg,grey3) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 11
  time: 10.0
  action: move(psm1,peg,blue)
  fluents: at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 12
  time: 10.8
  action: move(psm1,ring,blue)
  fluents: at(psm1,peg,blue) at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2)
    in_hand(psm2,ring,blue) on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm2,ring,blue)
- step: 13
  time: 11.9
  action: grasp(psm1,ring,blue)
  fluents: at(psm1,ring,blue) at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2)
    in_hand(psm2,ring,blue) on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm2,ring,blue)
- step: 14
  time: 12.3
  action: release(psm2)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,center) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,blue) in_hand(psm2,ring,blue)
    on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 15
  time: 13.5
  action: move(psm2,ring,green)
  fluents: at(psm1,center) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 16
  time: 14.9
  action: move(psm2,peg,yellow)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,ring,green) closed_gripper(psm1)
    in_hand(psm1,ring,blue) on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm2,ring,blue)
- step: 17
  time: 16.5
  action: move(psm2,ring,green)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,peg,yellow) closed_gripper(psm1)
    in_hand(psm1,ring,blue) on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm2,ring,blue)
- step: 18
  time: 18.0
  action: grasp(psm2,ring,green)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,ring,green) closed_gripper(psm1)
    in_hand(psm1,ring,blue) on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm2,ring,blue)
- step: 19
  time: 18.4
  action: move(psm1,peg,blue)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,peg,grey3) at(psm2,ring,green)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,blue) in_hand(psm2,ring,green)
    on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 20
  time: 19.3
  action: move(psm1,center)
  fluents: at(psm1,peg,blue) at(psm1,ring,blue) at(psm2,peg,grey3) at(psm2,ring,green)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,blue) in_hand(psm2,ring,green)
    on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
- step: 21
  time: 20.2
  action: move(psm1,peg,blue)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,peg,grey3) at(psm2,ring,green)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,blue) in_hand(psm2,ring,green)
    on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm2,ring,blue)
- step: 22
  time: 21.1
  action: release(psm1)
  fluents: at(psm1,peg,blue) at(psm1,ring,blue) at(psm2,peg,grey3) at(psm2,ring,green)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,blue) in_hand(psm2,ring,green)
    on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
- step: 23
  time: 22.7
  action: extract(psm2,ring,green)
  fluents: at(psm2,peg,grey3) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
    on(ring,blue,peg,blue) on(ring,green,peg,grey3) on(ring,red,peg,red) reachable(psm1,ring,blue)
- step: 24
  time: 23.5
  action: move(psm2,peg,green)
  fluents: at(psm2,peg,grey3) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
    on(ring,blue,peg,blue) on(ring,red,peg,red) reachable(psm1,ring,blue)
- step: 25
  time: 24.3
  action: release(psm2)
  fluents: at(psm2,peg,green) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
    on(ring,blue,peg,blue) on(ring,red,peg,red) reachable(psm1,ring,blue)
