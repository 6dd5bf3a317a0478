"""What a saved rule says beyond a class: its probabilities, or its percentiles."""
