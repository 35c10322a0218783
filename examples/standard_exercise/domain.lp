% version: 1
% Adds to the packaged domain a memory of handovers, which no camera can show.

fluent(receiving(A,ring,C)) :- arm(A), ring(C).
fluent(handed_over(ring,C)) :- ring(C).

begins(receiving(B,ring,C)) :- grasp(B,ring,C), in_hand(A,ring,C), A != B.
ends(receiving(B,ring,C)) :- release(A), in_hand(A,ring,C), arm(B).

% It counts only if the giver lets go, not the receiver.
begins(handed_over(ring,C)) :- release(A), partners(A,B), in_hand(A,ring,C), receiving(B,ring,C).
