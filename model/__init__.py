"""Trees, their files and their numbers. Nothing here imports Qt."""
