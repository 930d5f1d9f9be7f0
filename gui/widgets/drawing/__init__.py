"""What every picture is drawn with: colours, text, and surfaces for screen and file."""
