"""What a project remembers between conversations: notes, tasks, their schedule, and guidelines."""
