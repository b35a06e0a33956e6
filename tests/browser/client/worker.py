"""The site that the tests run in processes of their own. Its settings come from the environment."""

import os

from tests.support.site import host_app, make_ago

from .pages import pages

app = host_app(make_ago(os.environ["AGO_BASE_URL"]), routes=pages())
