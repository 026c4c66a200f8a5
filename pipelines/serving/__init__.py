"""What stands behind the HTTP API: requests and jobs, on a shared pool of engines."""
