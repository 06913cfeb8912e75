"""What the rows share: running Impel and its peers, and reporting the results."""
