% version: 1
% What there is, what actions do, and what physics rules out. Every rule speaks of one step.
% The board gives arm/1, ring/1 and peg/1.

% Signature
fluent(reachable(A,peg,P)) :- arm(A), peg(P).
fluent(reachable(A,ring,C)) :- arm(A), ring(C).
fluent(on(ring,C,peg,P)) :- ring(C), peg(P).
fluent(in_hand(A,ring,C)) :- arm(A), ring(C).
fluent(at(A,ring,C)) :- arm(A), ring(C).
fluent(at(A,peg,P)) :- arm(A), peg(P).
fluent(at(A,center)) :- arm(A).
fluent(closed_gripper(A)) :- arm(A).

fixed(reachable(A,peg,P)) :- arm(A), peg(P).

action(move(A,ring,C)) :- arm(A), ring(C).
action(move(A,peg,P)) :- arm(A), peg(P).
action(move(A,center)) :- arm(A).
action(grasp(A,ring,C)) :- arm(A), ring(C).
action(extract(A,ring,C)) :- arm(A), ring(C).
action(release(A)) :- arm(A).

% Holding a ring means being closed on it.
holds(closed_gripper(A)) :- in_hand(A,ring,_).
holds(at(A,ring,C)) :- in_hand(A,ring,C).

% Terms for the rules below
spot(A,peg(P),at(A,peg,P)) :- arm(A), peg(P).
spot(A,center,at(A,center)) :- arm(A).
stands(A,S) :- spot(A,S,F), holds(F).
goes(A,peg(P)) :- move(A,peg,P).
goes(A,center) :- move(A,center).
moves(A) :- goes(A,_).
moves(A) :- move(A,ring,_).
partners(A,B) :- in_hand(A,ring,C), in_hand(B,ring,C), A != B.
carried(C) :- moves(A), in_hand(A,ring,C).
lifted(C) :- carried(C).
lifted(C) :- extract(A,ring,C), in_hand(A,ring,C), on(ring,C,peg,_).
let_go(A,C) :- release(A), in_hand(A,ring,C), not partners(A,_).
handles(A,C) :- move(A,ring,C).
handles(A,C) :- grasp(A,ring,C).
handles(A,C) :- extract(A,ring,C).
handles(A,C) :- moves(A), in_hand(A,ring,C).
handles(A,C) :- release(A), in_hand(A,ring,C).

% Effects on the grippers
begins(in_hand(A,ring,C)) :- grasp(A,ring,C).
begins(closed_gripper(A)) :- grasp(A,ring,_).
ends(in_hand(A,ring,C)) :- release(A), ring(C).
ends(closed_gripper(A)) :- release(A).

% Effects on where the arms are. An arm that holds a ring is wherever the ring is.
arrives(A,S) :- goes(A,S).
arrives(A,S) :- partners(A,B), goes(B,S).
arrives(A,peg(P)) :- grasp(A,ring,C), on(ring,C,peg,P).
arrives(A,S) :- grasp(A,ring,C), in_hand(B,ring,C), stands(B,S).
leaves(A) :- moves(A).
leaves(A) :- partners(A,B), moves(B).
leaves(A) :- grasp(A,ring,_).
leaves(A) :- release(A).
begins(F) :- arrives(A,S), spot(A,S,F).
ends(F) :- leaves(A), spot(A,_,F).
begins(at(A,ring,C)) :- move(A,ring,C).
begins(at(A,ring,C)) :- next(in_hand(A,ring,C)).
ends(at(A,ring,C)) :- leaves(A), ring(C).
ends(at(A,ring,C)) :- lifted(C), arm(A).
ends(at(A,ring,C)) :- let_go(_,C), not on(ring,C,peg,_), arm(A).

% Effects on the rings
placed(C,P) :- let_go(A,C), at(A,peg,P).
begins(on(ring,C,peg,P)) :- placed(C,P).
ends(on(ring,C,peg,P)) :- lifted(C), peg(P).

% Effects on reach. A ring dropped on the base stays within the reach that it had.
held(C) :- next(in_hand(_,ring,C)).
regripped(C) :- handles(_,C), held(C).
set_down(C,P) :- let_go(_,C), next(on(ring,C,peg,P)).
ends(reachable(A,ring,C)) :- regripped(C), arm(A).
ends(reachable(A,ring,C)) :- set_down(C,_), arm(A).
begins(reachable(A,ring,C)) :- regripped(C), next(in_hand(A,ring,C)).
begins(reachable(A,ring,C)) :- regripped(C), next(in_hand(B,ring,C)), next(at(B,center)), arm(A).
begins(reachable(A,ring,C)) :- set_down(C,P), reachable(A,peg,P).

% One ring a peg.
:- placed(_,P), 2 { next(on(ring,C,peg,P)) }.

% The centre, and the space over a peg, take one arm or one held ring at a time.
:- goes(A,S), stands(B,S), A != B, not partners(A,B).
:- goes(A,S), goes(B,S), A < B.

% One action an arm, and never both arms on one ring.
:- arm(A), 2 { move(A,O,X); move(A,center); grasp(A,ring,C); extract(A,ring,C); release(A) }.
:- handles(A,C), handles(B,C), A < B.
