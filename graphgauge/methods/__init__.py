"""The estimators. They do no I/O and read no clock."""
