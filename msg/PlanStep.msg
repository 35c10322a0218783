# At most one action for each arm.
string[] actions
