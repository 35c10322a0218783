# Gazebo, with the embedded simulator's arms, camera and topics. The world is made from this profile.
version: 1
extends: sim
simulator: gazebo
