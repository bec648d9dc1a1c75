"""The command table and its adapters."""
