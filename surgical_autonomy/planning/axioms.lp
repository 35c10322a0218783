% version: 1
% Learned from 140 positive and 56 negative examples. Score 51, the least possible.

holding(A) :- in_hand(A,ring,C).

% Needed by: both_arms_1, both_arms_2, failed_handover_1, failed_handover_6, failed_handover_9,
%   failed_handover_13, missed_grasp_1, missed_grasp_3, missed_grasp_6, occupied_pegs_1,
%   occupied_pegs_6, occupied_pegs_11, second_thoughts_1, second_thoughts_5, second_thoughts_8,
%   second_thoughts_11, shared_on_base_1, shared_on_base_2, standard_1, standard_5, standard_10,
%   standard_14, standard_19, standard_23, standard_28, standard_32, waiting_at_centre_1,
%   waiting_at_centre_3, waiting_at_centre_12, waiting_at_centre_15, waiting_at_centre_17
0 { move(A,ring,C) } 1 :- reachable(A,ring,C).

% Needed by: failed_handover_11_no1, missed_grasp_5_no1, occupied_pegs_4_no2
:- move(A,ring,C), closed_gripper(A).

% Needed by: both_arms_7, both_arms_8, failed_handover_4, failed_handover_16, missed_grasp_8,
%   missed_grasp_9, occupied_pegs_4, occupied_pegs_9, occupied_pegs_14, second_thoughts_7,
%   second_thoughts_9, second_thoughts_15, shared_on_base_9, standard_8, standard_17, standard_26,
%   standard_35, waiting_at_centre_6, waiting_at_centre_9, waiting_at_centre_11,
%   waiting_at_centre_16, waiting_at_centre_19, waiting_at_centre_21, waiting_at_centre_24
0 { move(A,peg,P) } 1 :- reachable(A,peg,P).

% Needed by: occupied_pegs_4_no1, waiting_at_centre_15_no1
:- move(A,peg,P), on(ring,C,peg,P).

% Needed by: occupied_pegs_3_no1, standard_3_no2
:- move(A,peg,P), in_hand(A,ring,C), on(ring,C,peg,Q).

% Needed by: failed_handover_15_no1, failed_handover_15_no2, shared_on_base_5_no1,
%   shared_on_base_5_no2, standard_7_no1, standard_7_no2
:- move(A,peg,P), in_hand(A,ring,C), in_hand(B,ring,C), A != B.

% Needed by: failed_handover_8, failed_handover_12, second_thoughts_4, second_thoughts_10,
%   second_thoughts_12, shared_on_base_7, standard_4, standard_13, standard_22, standard_31,
%   waiting_at_centre_8, waiting_at_centre_20
0 { move(A,center) } 1 :- in_hand(A,ring,C).

% Needed by: occupied_pegs_3_no2, standard_3_no1
:- move(A,center), on(ring,C,peg,P), at(A,ring,C).

% Needed by: shared_on_base_5_no3, waiting_at_centre_14_no1
:- move(A,center), in_hand(B,ring,C), at(A,ring,C), A != B.

% Needed by: both_arms_5, both_arms_6, failed_handover_3, occupied_pegs_3, occupied_pegs_8,
%   occupied_pegs_13, second_thoughts_3, second_thoughts_6, shared_on_base_6, shared_on_base_8,
%   standard_3, standard_12, standard_21, standard_30, waiting_at_centre_5, waiting_at_centre_7,
%   waiting_at_centre_23
0 { extract(A,ring,C) } 1 :- in_hand(A,ring,C).

% Needed by: shared_on_base_5_no4, waiting_at_centre_14_no2, waiting_at_centre_14_no3
:- extract(A,ring,C), in_hand(B,ring,C), A != B.

% Needed by: both_arms_3, both_arms_4, failed_handover_2, failed_handover_7, failed_handover_10,
%   failed_handover_14, missed_grasp_2, missed_grasp_4, missed_grasp_7, occupied_pegs_2,
%   occupied_pegs_7, occupied_pegs_12, second_thoughts_2, second_thoughts_13, shared_on_base_3,
%   shared_on_base_4, standard_2, standard_6, standard_11, standard_15, standard_20, standard_24,
%   standard_29, standard_33, waiting_at_centre_2, waiting_at_centre_4, waiting_at_centre_13,
%   waiting_at_centre_18
0 { grasp(A,ring,C) } 1 :- at(A,ring,C).

% Needed by: closed_beside_ring_1_no1, missed_grasp_8_no1
:- grasp(A,ring,C), closed_gripper(A).

% Needed by: both_arms_9, both_arms_10, failed_handover_5, failed_handover_17, missed_grasp_10,
%   missed_grasp_11, occupied_pegs_5, occupied_pegs_10, occupied_pegs_15, second_thoughts_16,
%   shared_on_base_10, standard_9, standard_18, standard_27, standard_36, waiting_at_centre_10,
%   waiting_at_centre_22, waiting_at_centre_25
0 { release(A) } 1 :- in_hand(A,ring,C), at(A,peg,P).

% Needed by: failed_handover_11, missed_grasp_5
0 { release(A) } 1 :- closed_gripper(A), not holding(A).

% Needed by: failed_handover_15, second_thoughts_14, shared_on_base_5, standard_7, standard_16,
%   standard_25, standard_34, waiting_at_centre_14
0 { release(A) } 1 :- in_hand(A,ring,C), in_hand(B,ring,C), A != B.

% closed_beside_ring_1_no1: grasp(psm1,ring,red) cannot be done at step 1 of closed_beside_ring
% failed_handover_11_no1: move(psm1,ring,red) cannot be done at step 11 of failed_handover
% failed_handover_15_no1: move(psm1,peg,blue) cannot be done at step 15 of failed_handover
% failed_handover_15_no2: move(psm2,peg,green) cannot be done at step 15 of failed_handover
% missed_grasp_5_no1: move(psm1,ring,red) cannot be done at step 5 of missed_grasp
% missed_grasp_8_no1: grasp(psm1,ring,red) cannot be done at step 8 of missed_grasp
% occupied_pegs_3_no1: move(psm1,peg,grey1) cannot be done at step 3 of occupied_pegs
% occupied_pegs_3_no2: move(psm1,center) cannot be done at step 3 of occupied_pegs
% occupied_pegs_4_no1: move(psm1,peg,red) cannot be done at step 4 of occupied_pegs
% occupied_pegs_4_no2: move(psm1,ring,blue) cannot be done at step 4 of occupied_pegs
% shared_on_base_5_no1: move(psm1,peg,red) cannot be done at step 5 of shared_on_base
% shared_on_base_5_no2: move(psm2,peg,green) cannot be done at step 5 of shared_on_base
% shared_on_base_5_no3: move(psm1,center) cannot be done at step 5 of shared_on_base
% shared_on_base_5_no4: extract(psm1,ring,red) cannot be done at step 5 of shared_on_base
% standard_3_no1: move(psm2,center) cannot be done at step 3 of standard
% standard_3_no2: move(psm2,peg,green) cannot be done at step 3 of standard
% standard_7_no1: move(psm1,peg,red) cannot be done at step 7 of standard
% standard_7_no2: move(psm2,peg,green) cannot be done at step 7 of standard
% waiting_at_centre_14_no1: move(psm1,center) cannot be done at step 14 of waiting_at_centre
% waiting_at_centre_14_no2: extract(psm1,ring,blue) cannot be done at step 14 of waiting_at_centre
% waiting_at_centre_14_no3: extract(psm2,ring,blue) cannot be done at step 14 of waiting_at_centre
% waiting_at_centre_15_no1: move(psm2,peg,grey3) cannot be done at step 15 of waiting_at_centre
