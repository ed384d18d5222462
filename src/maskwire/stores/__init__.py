"""Memory, SQLite and Redis behind one interface."""
