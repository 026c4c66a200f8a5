"""Speed, each figure beside a peer in the same run. `make bench` runs them."""
