"""The tables and the sign-in that docs/guide/organisations.md imports as `models`."""

import os
from typing import Annotated

from fastapi import Cookie, Depends, HTTPException
from sqlalchemy import JSON, ForeignKey, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship

engine = create_engine(os.environ["DATABASE_URL"], pool_size=2, max_overflow=0)


class Base(DeclarativeBase):
    pass


class Organisation(Base):
    __tablename__ = "organisations"
    id: Mapped[int] = mapped_column(primary_key=True)
    paid: Mapped[bool] = mapped_column(default=False)
    ago_url: Mapped[str]
    ago_key: Mapped[str]
    monthly_quota: Mapped[int] = mapped_column(default=1000)
    counted_month: Mapped[str] = mapped_column(default="")
    messages_used: Mapped[int] = mapped_column(default=0)


class User(Base):
    __tablename__ = "users"
    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str]
    session_token: Mapped[str]
    is_admin: Mapped[bool] = mapped_column(default=False)
    organisation_id: Mapped[int] = mapped_column(ForeignKey("organisations.id"))
    organisation: Mapped[Organisation] = relationship(lazy="joined")


class Invoice(Base):
    __tablename__ = "invoices"
    id: Mapped[int] = mapped_column(primary_key=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey("organisations.id"))
    cents: Mapped[int]
    refunded: Mapped[bool] = mapped_column(default=False)


class AuditEntry(Base):
    __tablename__ = "audit"
    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int]
    function: Mapped[str]
    arguments: Mapped[dict] = mapped_column(JSON)
    outcome: Mapped[str]
    conversation_id: Mapped[str | None]


def get_db():
    with Session(engine) as db:
        yield db


Db = Annotated[Session, Depends(get_db)]


def current_user(db: Db, session: Annotated[str, Cookie()] = "") -> User:
    user = db.scalar(select(User).where(User.session_token == session)) if session else None
    if user is None:
        raise HTTPException(401)
    return user
