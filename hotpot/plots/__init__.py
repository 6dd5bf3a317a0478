"""Pictures. Importing any module here imports matplotlib."""
