"""Timing, table formatting and data loading for the benchmarks."""
