# The encoding of both arms' motion up to this stamp.
std_msgs/Header header
float32[] encoding
