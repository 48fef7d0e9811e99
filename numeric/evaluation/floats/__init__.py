"""Values on arrays of floats: plain, with a running error, or as a quick screen."""
