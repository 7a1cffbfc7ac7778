"""Error rates on public data sets."""
