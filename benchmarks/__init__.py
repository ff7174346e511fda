"""Timings. Run `python -m benchmarks.speed --help`."""
