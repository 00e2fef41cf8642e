"""Trees: inference, the mutation rate, and likelihoods along branches."""
