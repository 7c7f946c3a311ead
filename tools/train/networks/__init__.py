"""The networks in PyTorch, their checkpoints and their forward pass."""
