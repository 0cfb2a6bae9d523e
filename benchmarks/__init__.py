"""Speed and memory beside peers: `make bench`. docs/speed.md gives the method."""
