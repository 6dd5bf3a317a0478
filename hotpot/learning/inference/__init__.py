"""Methods that serve any objective: optimising, sampling, allowing for groups, and testing."""
