"""The conjugate of any convex f, found numerically; docs/numerics.md explains the method."""
