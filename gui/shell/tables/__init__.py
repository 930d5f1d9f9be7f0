"""The dialogs that bring a table in."""
