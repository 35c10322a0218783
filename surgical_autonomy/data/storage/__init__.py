"""The three file formats of bags.

The `mcap` and `rosbags` readers make an object for each message, and give up on the unfinished
chunk of a cut-off file. These return arrays, and every whole record.
"""
