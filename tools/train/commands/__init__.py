"""What the scripts share: their options, and the runs that those describe."""
