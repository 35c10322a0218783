% version: 1
% The task is solved when every ring that is present is done.

done(C) :- on(ring,C,peg,C), not in_hand(_,ring,C).
