"""One module for each format, whose `Reader` is a `Conversation`."""
