"""From state to rows. A row is one line of the screen, with its colours, and no wider than the window."""
