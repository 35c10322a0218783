% version: 1
% The default mode bias. Any fluent, true or false, may stand in any rule of any action.

% The number limits the literals in a precondition. The paper has one for every action, which is
% too few to say when a gripper may open.
#modeha(1, move(var(arm), ring, var(ring))).
#modeha(1, move(var(arm), peg, var(peg))).
#modeha(1, move(var(arm), center)).
#modeha(1, extract(var(arm), ring, var(ring))).
#modeha(1, grasp(var(arm), ring, var(ring))).
#modeha(release(var(arm))).

% Of two rules that no example tells apart, the one with the earlier fluents is preferred.
#modeb(2, in_hand(var(arm), ring, var(ring))).
#modeb(2, on(ring, var(ring), peg, var(peg))).
#modeb(2, reachable(var(arm), ring, var(ring))).
#modeb(2, reachable(var(arm), peg, var(peg))).
#modeb(2, closed_gripper(var(arm))).
#modeb(2, at(var(arm), ring, var(ring))).
#modeb(2, at(var(arm), peg, var(peg))).
#modeb(2, at(var(arm), center)).
#modeb(1, var(arm) != var(arm), (positive)).

% A negated literal cannot bring in a variable, so "holds no ring" needs a name.
holding(A) :- in_hand(A,ring,C).
#modeb(1, holding(var(arm)), (negative)).

#maxv(4).
