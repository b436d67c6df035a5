"""Auto-improve: a second look at each finished session, with gates and an audit of what they let through."""
