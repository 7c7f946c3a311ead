"""Batches, losses and the steps of every kind of training."""
