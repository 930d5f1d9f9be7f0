"""The user's rows with what a model predicts for them, and why."""
