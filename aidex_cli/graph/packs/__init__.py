"""Sharing a namespace as a pack in Axon-x's format, or as a picture."""
