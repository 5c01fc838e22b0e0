"""What layers hold, how alike they are, and which of them repeat each other."""
