"""What the hashing paper prints, as claims."""
