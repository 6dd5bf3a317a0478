"""The rows as a fit takes them: on their axes, scaled, summarised, and with their true values."""
