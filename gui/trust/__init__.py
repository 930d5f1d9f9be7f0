"""Whether to trust a ranking: the measures that need rows, and the audit."""
