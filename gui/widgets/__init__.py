"""Shared controls, the theme and the drawing surface."""
