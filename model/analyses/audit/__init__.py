"""Whether to believe a ranking."""
