"""The panel that shows and edits whatever is selected."""
