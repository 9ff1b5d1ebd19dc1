"""Questions that take the place of the editor, so that the conversation stays in view."""
