"""Families of boundaries, and the search among them for the best start."""
