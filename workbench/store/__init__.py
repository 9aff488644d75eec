"""The SQLite index: its schema, its bulk load and its queries."""
