"""Kinematics to encodings to retrieval. Works on arrays; only training needs PyTorch."""
