"""Speed, memory and accuracy measurements. `python -m benchmarks` runs the timings."""
