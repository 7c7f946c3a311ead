"""Labels and kernels as files hold them. Nothing here needs the C library or PyTorch."""
