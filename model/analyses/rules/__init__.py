"""A tree's leaves as rules, in words and in SQL."""
