"""Neighbor oracles: where a walk gets a vertex's list from."""
