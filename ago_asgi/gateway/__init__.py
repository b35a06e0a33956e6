"""Check a browser's requests and pass them to AGO. The server alone decides who the visitor is and what they may do."""
