"""What the benchmark and the soak share: an upstream, a load generator, hosts and their processes."""
