"""What every capability needs: errors, projects, settings, SQLite and time."""
