"""Simulations and timings. Each module is a command: python -m benchmarks.NAME."""
