"""What the Features page and its report show."""
