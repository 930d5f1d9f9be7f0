"""Exercises, made from the same working that the inspector shows."""
