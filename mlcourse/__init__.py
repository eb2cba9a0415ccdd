"""The `mlcourse` command: workspaces, progress, grading and reports."""
