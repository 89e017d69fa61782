"""The HTTP API. It checks requests, uses the store, and computes only what is quick. All else becomes a job."""
