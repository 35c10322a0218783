% version: 1
% The reference axioms. Numbers are those of Meli, Fiorini and Sridharan (2020).

holding(A) :- in_hand(A,ring,C).

% Preconditions (3)
0 { move(A,ring,C) } 1 :- reachable(A,ring,C).
0 { move(A,peg,P) } 1 :- reachable(A,peg,P).
0 { move(A,center) } 1 :- in_hand(A,ring,C).
0 { grasp(A,ring,C) } 1 :- at(A,ring,C).
0 { extract(A,ring,C) } 1 :- in_hand(A,ring,C).

% Open only where no ring can fall: at a peg, while the other arm holds it, or when empty.
0 { release(A) } 1 :- closed_gripper(A), at(A,peg,P).
0 { release(A) } 1 :- in_hand(A,ring,C), in_hand(B,ring,C), A != B.
0 { release(A) } 1 :- closed_gripper(A), not holding(A).

% (2d) Keep away from an occupied peg.
:- move(A,peg,P), on(ring,C,peg,P).

% (2e), (4b) Extract a ring before carrying it.
:- move(A,peg,P), in_hand(A,ring,C), on(ring,C,peg,Q).
:- move(A,center), in_hand(A,ring,C), on(ring,C,peg,Q).

% (4a) Never pull on a ring that the other arm holds too.
:- move(A,peg,P), in_hand(A,ring,C), in_hand(B,ring,C), A != B.
:- move(A,center), in_hand(A,ring,C), in_hand(B,ring,C), A != B.
:- extract(A,ring,C), in_hand(B,ring,C), A != B.

% (4c) A closed gripper neither approaches a ring nor grasps it.
:- move(A,ring,C), closed_gripper(A).
:- grasp(A,ring,C), closed_gripper(A).
