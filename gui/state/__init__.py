"""What the panels share: the document and its undo history, the selection, view options and jobs."""
