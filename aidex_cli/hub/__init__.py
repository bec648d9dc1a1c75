"""The log hub: running programs send it logs and widgets, and read their controls from it."""
