"""What panels are built from, where that needs the state: live panels, plot views, progress and export."""
