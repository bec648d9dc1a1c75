"""Filling the graph from what already exists: agents' transcripts, Markdown notes and the code index."""
