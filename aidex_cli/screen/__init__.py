"""Screenshots, and the windows that they can be taken of."""
