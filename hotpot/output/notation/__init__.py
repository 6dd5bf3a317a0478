"""A rule written down: for people, for sympy, and as the base of every export."""
