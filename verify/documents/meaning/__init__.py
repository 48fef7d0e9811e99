"""What a step means in its document, and whether it holds."""
