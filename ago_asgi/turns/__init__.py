"""An answer as it runs and as it is kept: one task reads AGO, and every reader follows the store."""
