"""Reading, checking and reusing plans, and the premises of a question."""
