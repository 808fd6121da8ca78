"""Running a user's Python file, and explaining its errors."""
