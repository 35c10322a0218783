% One step as a single ring sees it. All that the ring cannot see is left open, so whatever can
% happen to it on a full board can happen here.
%   about(T,C,G)  the fluent or action T names ring C; G is T with that name blanked out
%   of_arm(T,A)   T names arm A and no ring

:- not sequential.
1 { focus(C) : ring(C) } 1.

% A ring sees the fluents that name it, and those of the arms that hold it.
holder(A) :- focus(C), holds(in_hand(A,ring,C)).
sees(G) :- focus(C), about(F,C,G), given(F).
sees(F) :- holder(A), of_arm(F,A), given(F).
next_holder(A) :- focus(C), next(in_hand(A,ring,C)).
sees_next(G) :- focus(C), about(F,C,G), next(F).
sees_next(F) :- next_holder(A), of_arm(F,A), next(F).

% No action is charged to two rings.
charged(G) :- focus(C), about(X,C,G), chosen(X).
charged(X) :- holder(A), of_arm(X,A), chosen(X).

finished(C) :- focus(C), done(C), not chosen(_).

% What rings compete for.
claims(on(ring,C,peg,P),peg(P)) :- ring(C), peg(P).
claims(in_hand(A,ring,C),gripper(A)) :- arm(A), ring(C).
claims(at(A,ring,C),tip(A)) :- arm(A), ring(C).

% The search counts on a claim only if no step that the rules allow can make it shareable.
gains(C,R) :- claims(F,R), about(F,C,_), next(F), not holds(F).
keeps(C,R) :- claims(F,R), about(F,C,_), next(F).
gaining(C) :- gains(C,_).
shareable(R) :- gains(_,R), 2 { keeps(C,R) }.
shareable(R) :- gains(_,R), 2 { gaining(C) }.

% Likewise for the rule that closed, empty jaws are of no use until they are released.
jammed(A) :- holds(closed_gripper(A)), not holds(in_hand(A,ring,_)).
stays_jammed(A) :- next(closed_gripper(A)), not next(in_hand(A,ring,_)).
shareable(jaws(A)) :- jammed(A), not stays_jammed(A), not chosen(release(A)).
