"""Wiring aidex into agents, git and cron."""
