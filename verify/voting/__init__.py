"""What the voting paper prints, as claims."""
