"""The table's summary, decided from its tallies and its column names once the file has ended."""
