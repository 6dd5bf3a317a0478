"""Pictures, one to a module. Importing any module here imports matplotlib."""
