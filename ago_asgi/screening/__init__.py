"""What a visitor may see of what AGO sends."""
