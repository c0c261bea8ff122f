"""Runs poolwright beside OR-Tools CP-SAT: python -m benchmarks --help."""
