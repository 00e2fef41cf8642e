"""Inference methods, contact scores and the Gibbs sampler."""
