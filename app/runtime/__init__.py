"""What `serve` runs on: a data folder, a private Redis, worker processes and listening sockets."""
