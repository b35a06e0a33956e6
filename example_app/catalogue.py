"""The products and their pages."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response

from .pages import render

router = APIRouter()


@dataclass(frozen=True)
class Product:
    slug: str
    name: str
    euros: int
    summary: str


PRODUCTS = {
    product.slug: product
    for product in [
        Product("kettle", "Gooseneck kettle", 68, "A thin spout for a steady pour. Holds 0.9 litres, on any hob."),
        Product("dripper", "Dripper and carafe", 42, "A stoneware cone on a glass carafe, for one to three cups."),
        Product("grinder", "Hand grinder", 89, "Steel burrs with 36 steps, from espresso to cold brew."),
        Product("beans", "House roast, 500 g", 17, "Cocoa, hazelnut and a little plum. Roasted every Monday."),
        Product("mug", "Stoneware mug", 19, "Thick walls keep 300 ml warm. Safe in the dishwasher."),
        Product("press", "French press", 36, "A double filter for a full cup with no grit. Makes four."),
    ]
}


async def require_product(slug: str) -> Product:
    if slug not in PRODUCTS:
        raise HTTPException(404, "We do not sell that")
    return PRODUCTS[slug]


ChosenProduct = Annotated[Product, Depends(require_product)]


@router.get("/")
async def catalogue_page(request: Request) -> Response:
    return render(request, "catalogue.html", products=PRODUCTS.values())


@router.get("/products/{slug}")
async def product_page(request: Request, product: ChosenProduct) -> Response:
    return render(request, "product.html", product=product)
