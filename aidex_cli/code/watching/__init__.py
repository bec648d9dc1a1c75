"""Keeping an index current as files change, so that lookups need not check every file."""
