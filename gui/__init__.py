"""The window, and the drawing routines that serve both it and exported files."""
