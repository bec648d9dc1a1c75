"""A user's projects: finding, listing and linking them, and looking things up across them."""
