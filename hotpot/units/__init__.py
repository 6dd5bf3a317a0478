"""Units: the words for them, how one converts to another, and where a header states one."""
