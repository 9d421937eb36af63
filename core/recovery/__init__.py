"""What a failure is and what to do about it. Pure, with time passed in."""
