"""What the benchmarks of loops and of exported clips share."""
