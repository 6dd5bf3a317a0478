"""What users import. It checks arguments, and hands the work to the layers beneath."""
