"""From a file's bytes to what the index keeps of it. This runs in worker processes."""
