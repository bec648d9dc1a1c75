"""The briefing that opens a conversation."""
