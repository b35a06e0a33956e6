"""What the tests share: real servers, a host site, and a browser's side of the wire."""
