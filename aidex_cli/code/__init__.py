"""The code index: walk, parse, store and look up."""
