"""Compiled loops over rows. Importing any module here loads numba, so callers do it on first use."""
