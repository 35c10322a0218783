version: 1
about: Simulated. The red and blue rings are on each other's pegs, so one is parked
  on a grey peg.
always: reachable(psm1,peg,blue) reachable(psm1,peg,grey1) reachable(psm1,peg,grey2)
  reachable(psm1,peg,red) reachable(psm1,ring,blue) reachable(psm1,ring,red) reachable(psm2,peg,green)
  reachable(psm2,peg,grey3) reachable(psm2,peg,grey4) reachable(psm2,peg,yellow)
steps:
- step: 1
  time: 0.31
  action: move(psm1,ring,red)
  fluents: on(ring,blue,peg,red) on(ring,red,peg,blue)
- step: 2
  time: 1.7
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) on(ring,blue,peg,red) on(ring,red,peg,blue)
- step: 3
  time: 2.1
  action: extract(psm1,ring,red)
  fluents: at(psm1,peg,blue) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,red) on(ring,red,peg,blue)
- step: 4
  time: 2.9
  action: move(psm1,peg,grey1)
  fluents: at(psm1,peg,blue) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,red)
- step: 5
  time: 3.9
  action: release(psm1)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,red)
- step: 6
  time: 5.5
  action: move(psm1,ring,blue)
  fluents: on(ring,blue,peg,red) on(ring,red,peg,grey1)
- step: 7
  time: 6.8
  action: grasp(psm1,ring,blue)
  fluents: at(psm1,ring,blue) on(ring,blue,peg,red) on(ring,red,peg,grey1)
- step: 8
  time: 7.2
  action: extract(psm1,ring,blue)
  fluents: at(psm1,peg,red) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,blue,peg,red) on(ring,red,peg,grey1)
- step: 9
  time: 8.0
  action: move(psm1,peg,blue)
  fluents: at(psm1,peg,red) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,red,peg,grey1)
- step: 10
  time: 8.8
  action: release(psm1)
  fluents: at(psm1,peg,blue) at(psm1,ring,blue) closed_gripper(psm1) in_hand(psm1,ring,blue)
    on(ring,red,peg,grey1)
- step: 11
  time: 10.4
  action: move(psm1,ring,red)
  fluents: on(ring,blue,peg,blue) on(ring,red,peg,grey1)
- step: 12
  time: 11.9
  action: grasp(psm1,ring,red)
  fluents: at(psm1,ring,red) on(ring,blue,peg,blue) on(ring,red,peg,grey1)
- step: 13
  time: 12.3
  action: extract(psm1,ring,red)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,blue) on(ring,red,peg,grey1)
- step: 14
  time: 13.1
  action: move(psm1,peg,red)
  fluents: at(psm1,peg,grey1) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,blue)
- step: 15
  time: 13.9
  action: release(psm1)
  fluents: at(psm1,peg,red) at(psm1,ring,red) closed_gripper(psm1) in_hand(psm1,ring,red)
    on(ring,blue,peg,blue)
