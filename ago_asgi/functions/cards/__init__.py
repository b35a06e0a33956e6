"""Cards. A browser holds a signed reference to a card, and the server draws the card from it."""
