"""Recording a race to a file, and reading it back at any time."""
