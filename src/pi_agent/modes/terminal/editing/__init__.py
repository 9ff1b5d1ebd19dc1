"""Text that the user is typing."""
