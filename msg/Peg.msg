string name
# The centre of the peg's top.
geometry_msgs/Point top
