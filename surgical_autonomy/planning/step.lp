% One step of any domain. The planner assumes the state (given/1) and the actions (chosen/1).

{ given(F) } :- fluent(F).
holds(F) :- given(F).

{ chosen(X) } :- action(X).
:- chosen(X), not occurs(X).
:- occurs(X), action(X), not chosen(X).

% Inertia. Where an action both begins and ends a fluent, it begins.
next(F) :- begins(F), fluent(F), not fixed(F).
next(F) :- holds(F), not ends(F).
next(F) :- holds(F), fixed(F).

changes(F) :- next(F), not given(F).
changes(F) :- given(F), not next(F).

% One ring a gripper. This is no part of the replaceable domain, because the search relies on it.
:- arm(A), 2 { holds(in_hand(A,ring,C)) }.
:- arm(A), 2 { next(in_hand(A,ring,C)) }.

% Assuming this allows at most one action.
{ sequential }.
:- sequential, 2 { chosen(X) }.
