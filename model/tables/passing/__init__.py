"""Passing the user's rows through, a part at a time, and writing them out as they came."""
