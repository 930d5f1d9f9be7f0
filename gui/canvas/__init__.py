"""The picture of one tree."""
