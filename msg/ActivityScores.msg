std_msgs/Header header
# The activities of the gallery, and for each a score from 0 to 1.
string[] activities
float32[] scores
# How unlikely the latest motion was under the earlier prediction. At least 0.
float32 surprise
