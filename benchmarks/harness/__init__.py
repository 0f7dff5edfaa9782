"""What the clip benchmarks share: make and time clips first, then review the saved scenes on every core."""
