"""Studies of many runs on shared splits, and their significance."""
