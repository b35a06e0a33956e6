"""The shop's own settings. `Ago` reads the `AGO_*` variables itself."""

import os
import secrets

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from ago_asgi import ConfigurationError

USES_STAND_IN = not os.environ.get("AGO_BASE_URL", "").strip()


def random_key() -> SecretStr:
    return SecretStr(secrets.token_hex(32))


class Keys(BaseSettings):
    """A key that is not set is random, so that none is ever written in the source."""

    model_config = SettingsConfigDict(env_prefix="SHOP_", env_ignore_empty=True, hide_input_in_errors=True)

    session_key: SecretStr = Field(default_factory=random_key, min_length=32)
    jwt_key: SecretStr = Field(default_factory=random_key, min_length=32)


keys = Keys()
# `ago-asgi dev` sets AGO_STAND_IN, and its stand-in checks no token.
if not (USES_STAND_IN or os.environ.get("AGO_STAND_IN")) and "jwt_key" not in keys.model_fields_set:
    raise ConfigurationError("With AGO_BASE_URL, also set SHOP_JWT_KEY: the key that your tenant checks tokens with.")
