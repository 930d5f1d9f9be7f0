"""What every layer uses: errors, notices, limits, progress, files and number formats."""
