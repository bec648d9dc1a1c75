"""Who uses what. Names are resolved at lookup time, so that an edit costs only its own file."""
