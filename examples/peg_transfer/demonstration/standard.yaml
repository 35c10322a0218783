version: 1
about: Simulated. Four rings on grey pegs, each handed over, one action at a time.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm2,peg,green) reachable(psm2,peg,grey3)
  reachable(psm2,peg,grey4) reachable(psm2,peg,yellow)
steps:
- step: 1
  time: 0.31
  action: move(psm2,ring,red)
  fluents: on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,red,peg,grey3)
    on(ring,yellow,peg,grey2) reachable(psm1,ring,green) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,red)
- step: 2
  time: 1.7
  action: grasp(psm2,ring,red)
  fluents: at(psm2,ring,red) on(ring,blue,peg,grey4) on(ring,green,peg,grey1)
    on(ring,red,peg,grey3) on(ring,yellow,peg,grey2) reachable(psm1,ring,green)
    reachable(psm1,ring,yellow) reachable(psm2,ring,blue) reachable(psm2,ring,red)
- step: 3
  time: 2.1
  action: extract(psm2,ring,red)
  fluents: at(psm2,peg,grey3) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,red,peg,grey3) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,red)
- step: 4
  time: 2.9
  action: move(psm2,center)
  fluents: at(psm2,peg,grey3) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,red)
- step: 5
  time: 3.8
  action: move(psm1,ring,red)
  fluents: at(psm2,center) at(psm2,ring,red) closed_gripper(psm2) in_hand(psm2,ring,red)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,red)
- step: 6
  time: 5.1
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) at(psm2,center) at(psm2,ring,red) closed_gripper(psm2)
    in_hand(psm2,ring,red) on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,red)
- step: 7
  time: 5.5
  action: release(psm2)
  fluents: at(psm1,center) at(psm1,ring,red) at(psm2,center) at(psm2,ring,red)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,red) in_hand(psm2,ring,red)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,red)
- step: 8
  time: 6.7
  action: move(psm1,peg,red)
  fluents: at(psm1,center) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,red)
- step: 9
  time: 7.6
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue)
- step: 10
  time: 9.2
  action: move(psm1,ring,green)
  fluents: on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,red,peg,red)
    on(ring,yellow,peg,grey2) reachable(psm1,ring,green) reachable(psm1,ring,red)
    reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
- step: 11
  time: 10.5
  action: grasp(psm1,ring,green)
  fluents: at(psm1,ring,green) on(ring,blue,peg,grey4) on(ring,green,peg,grey1)
    on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,green)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
- step: 12
  time: 10.9
  action: extract(psm1,ring,green)
  fluents: at(psm1,peg,grey1) at(psm1,ring,green) closed_gripper(psm1) in_hand(psm1,ring,green)
    on(ring,blue,peg,grey4) on(ring,green,peg,grey1) on(ring,red,peg,red) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue)
- step: 13
  time: 11.7
  action: move(psm1,center)
  fluents: at(psm1,peg,grey1) at(psm1,ring,green) closed_gripper(psm1) in_hand(psm1,ring,green)
    on(ring,blue,peg,grey4) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,green)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
- step: 14
  time: 12.6
  action: move(psm2,ring,green)
  fluents: at(psm1,center) at(psm1,ring,green) closed_gripper(psm1) in_hand(psm1,ring,green)
    on(ring,blue,peg,grey4) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,green)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,green)
- step: 15
  time: 13.5
  action: grasp(psm2,ring,green)
  fluents: at(psm1,center) at(psm1,ring,green) at(psm2,ring,green) closed_gripper(psm1)
    in_hand(psm1,ring,green) on(ring,blue,peg,grey4) on(ring,red,peg,red) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,green) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,green)
- step: 16
  time: 13.9
  action: release(psm1)
  fluents: at(psm1,center) at(psm1,ring,green) at(psm2,center) at(psm2,ring,green)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,green) in_hand(psm2,ring,green)
    on(ring,blue,peg,grey4) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,green)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,green)
- step: 17
  time: 15.1
  action: move(psm2,peg,green)
  fluents: at(psm2,center) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
    on(ring,blue,peg,grey4) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,green)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,green)
- step: 18
  time: 16.0
  action: release(psm2)
  fluents: at(psm2,peg,green) at(psm2,ring,green) closed_gripper(psm2) in_hand(psm2,ring,green)
    on(ring,blue,peg,grey4) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,red)
    reachable(psm1,ring,yellow) reachable(psm2,ring,blue) reachable(psm2,ring,green)
- step: 19
  time: 17.6
  action: move(psm2,ring,blue)
  fluents: on(ring,blue,peg,grey4) on(ring,green,peg,green) on(ring,red,peg,red)
    on(ring,yellow,peg,grey2) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,green)
- step: 20
  time: 19.11
  action: grasp(psm2,ring,blue)
  fluents: at(psm2,ring,blue) on(ring,blue,peg,grey4) on(ring,green,peg,green)
    on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,green)
- step: 21
  time: 19.5
  action: extract(psm2,ring,blue)
  fluents: at(psm2,peg,grey4) at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,blue,peg,grey4) on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,green)
- step: 22
  time: 20.3
  action: move(psm2,center)
  fluents: at(psm2,peg,grey4) at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,red)
    reachable(psm1,ring,yellow) reachable(psm2,ring,blue) reachable(psm2,ring,green)
- step: 23
  time: 21.2
  action: move(psm1,ring,blue)
  fluents: at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2) in_hand(psm2,ring,blue)
    on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,green)
- step: 24
  time: 22.1
  action: grasp(psm1,ring,blue)
  fluents: at(psm1,ring,blue) at(psm2,center) at(psm2,ring,blue) closed_gripper(psm2)
    in_hand(psm2,ring,blue) on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,blue) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,blue) reachable(psm2,ring,green)
- step: 25
  time: 22.5
  action: release(psm2)
  fluents: at(psm1,center) at(psm1,ring,blue) at(psm2,center) at(psm2,ring,blue)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,blue) in_hand(psm2,ring,blue)
    on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,green)
- step: 26
  time: 23.7
  action: move(psm1,peg,blue)
  fluents: at(psm1,center) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,blue)
    reachable(psm2,ring,green)
- step: 27
  time: 24.6
  action: release(psm1)
  fluents: at(psm1,peg,blue) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,green)
- step: 28
  time: 26.2
  action: move(psm1,ring,yellow)
  fluents: on(ring,blue,peg,blue) on(ring,green,peg,green) on(ring,red,peg,red)
    on(ring,yellow,peg,grey2) reachable(psm1,ring,blue) reachable(psm1,ring,red)
    reachable(psm1,ring,yellow) reachable(psm2,ring,green)
- step: 29
  time: 27.5
  action: grasp(psm1,ring,yellow)
  fluents: at(psm1,ring,yellow) on(ring,blue,peg,blue) on(ring,green,peg,green)
    on(ring,red,peg,red) on(ring,yellow,peg,grey2) reachable(psm1,ring,blue) reachable(psm1,ring,red)
    reachable(psm1,ring,yellow) reachable(psm2,ring,green)
- step: 30
  time: 27.9
  action: extract(psm1,ring,yellow)
  fluents: at(psm1,peg,grey2) at(psm1,ring,yellow) closed_gripper(psm1) in_hand(psm1,ring,yellow)
    on(ring,blue,peg,blue) on(ring,green,peg,green) on(ring,red,peg,red) on(ring,yellow,peg,grey2)
    reachable(psm1,ring,blue) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,green)
- step: 31
  time: 28.7
  action: move(psm1,center)
  fluents: at(psm1,peg,grey2) at(psm1,ring,yellow) closed_gripper(psm1) in_hand(psm1,ring,yellow)
    on(ring,blue,peg,blue) on(ring,green,peg,green) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,green)
- step: 32
  time: 29.6
  action: move(psm2,ring,yellow)
  fluents: at(psm1,center) at(psm1,ring,yellow) closed_gripper(psm1) in_hand(psm1,ring,yellow)
    on(ring,blue,peg,blue) on(ring,green,peg,green) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,green)
    reachable(psm2,ring,yellow)
- step: 33
  time: 30.5
  action: grasp(psm2,ring,yellow)
  fluents: at(psm1,center) at(psm1,ring,yellow) at(psm2,ring,yellow) closed_gripper(psm1)
    in_hand(psm1,ring,yellow) on(ring,blue,peg,blue) on(ring,green,peg,green)
    on(ring,red,peg,red) reachable(psm1,ring,blue) reachable(psm1,ring,red) reachable(psm1,ring,yellow)
    reachable(psm2,ring,green) reachable(psm2,ring,yellow)
- step: 34
  time: 30.9
  action: release(psm1)
  fluents: at(psm1,center) at(psm1,ring,yellow) at(psm2,center) at(psm2,ring,yellow)
    closed_gripper(psm1) closed_gripper(psm2) in_hand(psm1,ring,yellow) in_hand(psm2,ring,yellow)
    on(ring,blue,peg,blue) on(ring,green,peg,green) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,green)
    reachable(psm2,ring,yellow)
- step: 35
  time: 32.1
  action: move(psm2,peg,yellow)
  fluents: at(psm2,center) at(psm2,ring,yellow) closed_gripper(psm2) in_hand(psm2,ring,yellow)
    on(ring,blue,peg,blue) on(ring,green,peg,green) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm1,ring,yellow) reachable(psm2,ring,green)
    reachable(psm2,ring,yellow)
- step: 36
  time: 33.0
  action: release(psm2)
  fluents: at(psm2,peg,yellow) at(psm2,ring,yellow) closed_gripper(psm2) in_hand(psm2,ring,yellow)
    on(ring,blue,peg,blue) on(ring,green,peg,green) on(ring,red,peg,red) reachable(psm1,ring,blue)
    reachable(psm1,ring,red) reachable(psm2,ring,green) reachable(psm2,ring,yellow)
