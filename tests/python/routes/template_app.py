"""An API of the usual kind: bearer tokens, routers with prefixes and dependencies, SQLModel bodies and UUID paths."""

import time
from typing import Annotated
from uuid import UUID

import jwt
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi.security import OAuth2PasswordBearer
from sqlalchemy import StaticPool
from sqlmodel import Field, Session, SQLModel, create_engine, select

from ago_asgi import Identity
from ago_asgi.fastapi import from_dependency

KEY = "a key that signs the tokens of this test"
ROOT, ANN, BOB, ANNS_ITEM, BOBS_ITEM, NEW_ITEM = (UUID(int=number) for number in range(1, 7))


class UserPublic(SQLModel):
    id: UUID = Field(primary_key=True)
    email: str
    full_name: str | None = None
    is_superuser: bool = False


class User(UserPublic, table=True):
    hashed_password: str = "argon2-0123456789"


class UserUpdateMe(SQLModel):
    email: str | None = None
    full_name: str | None = None


class UserUpdate(UserUpdateMe):
    is_superuser: bool = False


class ItemCreate(SQLModel):
    title: str = Field(min_length=1, max_length=20)
    description: str | None = None


class ItemPublic(ItemCreate):
    id: UUID = Field(primary_key=True)


class Item(ItemPublic, table=True):
    owner_id: UUID


def token_of(user_id, lifetime=600):
    return jwt.encode({"sub": str(user_id), "exp": time.time() + lifetime}, KEY)


def get_db(request: Request):
    with Session(request.app.state.engine) as session:
        yield session


Db = Annotated[Session, Depends(get_db)]


def current_user(request: Request, db: Db, token: Annotated[str, Depends(OAuth2PasswordBearer("token"))]):
    try:
        claims = jwt.decode(token, KEY, ["HS256"], leeway=-request.app.state.seconds_passed)
    except jwt.InvalidTokenError:
        raise HTTPException(401, "Your session has expired") from None
    return db.get(User, UUID(claims["sub"]))


Me = Annotated[User, Depends(current_user)]


def superuser(me: Me):
    if not me.is_superuser:
        raise HTTPException(403, "Not enough privileges")


def own_item(id: UUID, db: Db, me: Me):
    item = db.get(Item, id)
    if item is None or not (me.is_superuser or item.owner_id == me.id):
        raise HTTPException(404, "Item not found")
    return item


def saved(db, row, changes=None):
    db.add(row.sqlmodel_update(changes.model_dump(exclude_unset=True)) if changes else row)
    db.commit()
    db.refresh(row)
    return row


users = APIRouter(prefix="/users", tags=["users"])
admin = APIRouter(prefix="/users", tags=["users"])
items = APIRouter(prefix="/items", tags=["items"])


@users.get("/me", response_model=UserPublic)
def read_user_me(me: Me):
    """Get the current user."""
    return me


@users.patch("/me", response_model=UserPublic)
def update_user_me(changes: UserUpdateMe, db: Db, me: Me):
    return saved(db, me, changes)


@admin.get("/", response_model=list[UserPublic])
def read_users(db: Db, skip: int = 0, limit: Annotated[int, Query(le=100)] = 100):
    return db.exec(select(User).offset(skip).limit(limit)).all()


@users.patch("/{user_id}", dependencies=[Depends(superuser)], response_model=UserPublic)
def update_user(user_id: UUID, changes: UserUpdate, db: Db):
    return saved(db, db.get(User, user_id), changes)


@items.get("/{id}", response_model=ItemPublic)
def read_item(item: Annotated[Item, Depends(own_item)]):
    return item


@items.post("/", response_model=ItemPublic, status_code=201)
def create_item(item: ItemCreate, db: Db, me: Me):
    return saved(db, Item(id=NEW_ITEM, owner_id=me.id, **item.model_dump()))


@items.delete("/{id}")
def delete_item(item: Annotated[Item, Depends(own_item)], db: Db):
    db.delete(item)
    db.commit()
    return {"message": "Deleted"}


@from_dependency
def identify(me: Me):
    return Identity(str(me.id), me.email)


def make_app():
    api = APIRouter()
    api.include_router(users)
    api.include_router(admin, dependencies=[Depends(superuser)])
    api.include_router(items)
    app = FastAPI()
    app.include_router(api, prefix="/api/v1")
    app.state.engine = create_engine("sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False})
    app.state.seconds_passed = 0
    reset(app)
    return app


def reset(app):
    SQLModel.metadata.drop_all(app.state.engine)
    SQLModel.metadata.create_all(app.state.engine)
    with Session(app.state.engine) as db:
        db.add(User(id=ROOT, email="root@example.com", is_superuser=True))
        db.add_all(
            User(id=id, email=f"{name}@example.com", full_name=name) for id, name in ((ANN, "ann"), (BOB, "bob"))
        )
        db.add_all(Item(id=id, owner_id=owner, title="Lamp") for id, owner in ((ANNS_ITEM, ANN), (BOBS_ITEM, BOB)))
        db.commit()


def rows_of(app):
    with Session(app.state.engine) as db:
        return [row.model_dump() for table in (User, Item) for row in db.exec(select(table))]
