"""Timings. Run `python -m benchmarks --help`."""
