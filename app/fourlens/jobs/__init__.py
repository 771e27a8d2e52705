"""Long work: batches of files, and jobs that outlive a request."""
