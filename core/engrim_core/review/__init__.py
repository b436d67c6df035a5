"""From turns to a queue: finding what is worth keeping, relating it to what is known, and ranking it."""
