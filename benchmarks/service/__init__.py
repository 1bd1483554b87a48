"""The service's own speed, on real processes: ``python -m benchmarks.service [NAME ...]``."""
