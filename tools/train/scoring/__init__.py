"""Estimates against labels: metrics, tables and pictures. Nothing here needs PyTorch."""
