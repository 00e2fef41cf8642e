"""Compiled kernels, threads and progress: how work is run, not what it means."""
