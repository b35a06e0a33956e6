"""What a browser may ask of AGO. It supplies what the visitor says, never who they are or what they may reach."""
