"""What a host configures, and the checks of what it passes."""
