"""Coding agents' transcripts: finding, reading and resuming them. Nothing here writes to an agent's files."""
