"""The measures of feature importance."""
