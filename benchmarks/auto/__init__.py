"""What `auto` costs and whether its intervals hold. Run ``python -m benchmarks.auto --help``."""
