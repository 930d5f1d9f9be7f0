"""Edits. Each takes an ensemble and returns a new one, or raises `SapwoodError` and changes nothing.

A `why_not_...` function gives the reason that an edit does not apply, or "" when it does.
"""
