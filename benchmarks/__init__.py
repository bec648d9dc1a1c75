"""Benchmarks. Run one as `python -m benchmarks.NAME`; each prints its figures beside their targets."""
