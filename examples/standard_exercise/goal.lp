% version: 1
% The standard exercise: every ring passes from one arm to the other before it is placed.

done(C) :- on(ring,C,peg,C), not in_hand(_,ring,C), handed_over(ring,C).
