"""The site's own routes as server functions. A call is the visitor's own request, sent through the whole app."""
