"""The members of the pools. Each takes Arrow blocks and gives them back, in process or on Ray."""
