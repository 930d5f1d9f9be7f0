"""Documents to read or print: the audit report and worksheets."""
