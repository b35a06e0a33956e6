"""Where Django looks for `{% load ago %}`."""
