"""Background work: the queue, its workers and the app's board of jobs."""
