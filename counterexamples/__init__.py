"""Reading and writing scenarios and witnesses."""
