"""What users keep: workspaces, saved analyses and their migrations."""
