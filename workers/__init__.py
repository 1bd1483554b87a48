"""Runs jobs in slices, and owns everything in Redis."""
