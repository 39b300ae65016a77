"""Benchmarks and checks of Faultline on real projects."""
