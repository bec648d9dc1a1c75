"""The web page: a third adapter over the command table."""
