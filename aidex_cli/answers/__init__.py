"""One answer from every store: `search` and `context`."""
