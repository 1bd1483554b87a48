"""Walks, the lists they have read and the visits they have made. No I/O and no clock."""
