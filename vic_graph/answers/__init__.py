"""The one `Answer`: asking for it, reading it, comparing two and rating it; schemas."""
