"""Changing the graph by hand, and judging its state. Every change is logged and can be undone."""
