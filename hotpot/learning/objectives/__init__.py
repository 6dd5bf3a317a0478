"""What a fit minimises: a loss, with its derivatives and each row's terms."""
