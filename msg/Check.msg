string name
bool passed
string detail
# What to do about a failure.
string remedy
