import pytest

from tests.shop.running import ALICE, BOB, running_shop


@pytest.fixture
def shop():
    with running_shop() as shop:
        yield shop


@pytest.fixture
def guest(shop, visit):
    return visit(shop.address)


@pytest.fixture
def sign_in(shop, visit):
    def signed_in(customer_id):
        visitor = visit(shop.address)
        assert visitor.post("/sign-in", data={"customer_id": customer_id}).status_code == 303
        return visitor

    return signed_in


@pytest.fixture
def alice(sign_in):
    return sign_in(ALICE)


@pytest.fixture
def bob(sign_in):
    return sign_in(BOB)
