"""The coding agent as one object, which every mode drives."""
