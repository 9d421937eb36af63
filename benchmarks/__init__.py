"""allheard beside its peers, and each feature at two sizes. docs/performance.md has the method."""
