// The loader: all that a page with the chat closed pays for. The server fills in the version of the other files.
"__VERSION__";
