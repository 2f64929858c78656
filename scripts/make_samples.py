"""Write the synthetic samples. No title, viewer or sale in them is real.

    python scripts/make_samples.py [OUTPUT_DIRECTORY]

The default directory is python/fastfca/samples. The output depends on the order of the random draws.
"""

import csv
import random
import sys
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

type Row = tuple[str | int | float, ...]

DEFAULT_OUTPUT_DIRECTORY = Path(__file__).parents[1] / "python" / "fastfca" / "samples"

TITLES_BY_GENRE = {
    "space": [
        "The Ninth Orbit",
        "Signal from Tethys",
        "Dust of Far Suns",
        "Cold Launch",
        "Gravity's Tenant",
        "The Last Relay",
        "Moonlight Freight",
        "A Map of Dark Matter",
    ],
    "crime": [
        "The Ledger Job",
        "Rain on Dock Six",
        "Alibi for Tuesday",
        "The Quiet Forger",
        "Nobody's Fingerprints",
        "A Vault Too Far",
        "The Second Witness Lied",
        "Harbour Stakeout",
    ],
    "romance": [
        "Letters to the Lighthouse",
        "Two Tickets North",
        "The Florist Upstairs",
        "An Umbrella for Two",
        "Late Train to Spring",
        "The Borrowed Waltz",
        "Postcards Unsent",
        "Summer at the Observatory",
    ],
    "comedy": [
        "My Landlord the Llama",
        "The Great Pudding Heist",
        "Committee of One",
        "Wrong Wedding, Right Cake",
        "Interns on Ice",
        "The Accidental Mayor's Goat",
        "Grandma Goes Offline",
        "Out of Office Forever",
    ],
    "nature": [
        "Year of the Marsh Otter",
        "Under the Kelp",
        "The Patient Glacier",
        "Wings over the Salt Flats",
        "A Beetle's Acre",
        "Night Shift in the Forest",
        "The River Remembers Rain",
        "Tundra Diary",
    ],
}
# Items that tend to be bought together, with their prices.
ITEM_GROUPS = [
    {"spaghetti": 1.4, "tomato sauce": 2.1, "parmesan": 5.9, "basil": 1.2},
    {"coffee beans": 8.5, "coffee filters": 1.9, "oat milk": 2.2},
    {"bread": 2.4, "butter": 2.9, "jam": 3.3, "eggs": 3.1},
    {"charcoal": 7.0, "sausages": 5.2, "mustard": 1.6, "lemonade": 2.0},
    {"green tea": 4.2, "honey": 6.1, "lemons": 1.5},
    {"flour": 1.1, "sugar": 1.3, "dark chocolate": 2.8, "eggs": 3.1},
]
ATTRIBUTES_BY_DRINK = {
    "espresso": "hot caffeine",
    "latte": "hot caffeine milk",
    "cocoa": "hot milk sweet",
    "mint tea": "hot",
    "cola": "cold caffeine sweet fizzy",
    "lemonade": "cold sweet fizzy",
    "milkshake": "cold milk sweet",
}

# The numbers below are arbitrary. They give small files with patterns that the models can find.
USER_IDS = range(1, 121)
# Each user assigns these rating offsets to the genres in a random order.
GENRE_PREFERENCES = (1.4, 0.8, -0.2, -0.7, -1.2)
# The probability of rating a film is linear in the user's preference for its genre.
BASE_RATING_PROBABILITY = 0.3
RATING_PROBABILITY_SLOPE = 0.2
BASE_RATING = 3.1
FILM_BIAS_STDDEV = 0.4
RATING_NOISE_STDDEV = 0.5
START_TIMESTAMP = 1_700_000_000
SECONDS_PER_DAY = 86_400
DAYS_BETWEEN_RATINGS = 3

INVOICE_IDS = range(1001, 1401)
# The probability of buying each item of a selected group.
PURCHASE_PROBABILITY = 0.65
# The probability that a line is a return, which has a quantity of -1.
RETURN_PROBABILITY = 0.01
# Both are sampled uniformly, so a repeated value is more likely.
GROUP_COUNTS = (1, 1, 2)
QUANTITIES = (1, 1, 1, 2, 3)

CUSTOMER_IDS = range(101, 221)
FIRST_SHOP_DATE = date(2024, 1, 1)
SHOP_DAY_COUNT = 182
# The minimum and maximum of a customer's orders, each of which has this many items of one of the customer's groups.
ORDER_COUNT_RANGE = (2, 6)
ITEMS_PER_ORDER = 2
GROUPS_PER_CUSTOMER = 2
# From this day on, an order is from the barbecue group with this probability.
SUMMER_START_DAY = 135
SUMMER_GROUP = ITEM_GROUPS[3]
SUMMER_PROBABILITY = 0.25


class Film(NamedTuple):
    item_id: int
    title: str
    genre: str


def list_films() -> list[Film]:
    films: list[Film] = []
    for genre, titles in TITLES_BY_GENRE.items():
        for title in titles:
            films.append(Film(len(films) + 1, title, genre))
    return films


def generate_film_rows() -> Iterator[Row]:
    yield "item", "title"
    for film in list_films():
        yield film.item_id, film.title


def generate_drink_rows() -> Iterator[Row]:
    """Yield a cross table of drinks × attributes, with the attributes in order of appearance."""
    all_attributes = dict.fromkeys(" ".join(ATTRIBUTES_BY_DRINK.values()).split())
    yield "", *all_attributes
    for drink, description in ATTRIBUTES_BY_DRINK.items():
        drink_attributes = description.split()
        cells = ["X" if attribute in drink_attributes else "" for attribute in all_attributes]
        yield drink, *cells


def draw_rated_films(rng: random.Random, films: list[Film], preferences: dict[str, float]) -> list[Film]:
    """Return the films that a user rates, in chronological order."""
    rated_films = []
    for film in films:
        probability = BASE_RATING_PROBABILITY + RATING_PROBABILITY_SLOPE * preferences[film.genre]
        if rng.random() < probability:
            rated_films.append(film)
    return rng.sample(rated_films, len(rated_films))


def generate_rating_rows(rng: random.Random) -> Iterator[Row]:
    yield "user", "item", "rating", "timestamp"
    films = list_films()
    film_biases = {film: rng.gauss(0, FILM_BIAS_STDDEV) for film in films}
    genres = list(TITLES_BY_GENRE)
    for user_id in USER_IDS:
        shuffled_genres = rng.sample(genres, len(genres))
        preferences = dict(zip(shuffled_genres, GENRE_PREFERENCES, strict=True))
        for rating_index, film in enumerate(draw_rated_films(rng, films, preferences)):
            score = BASE_RATING + preferences[film.genre] + film_biases[film] + rng.gauss(0, RATING_NOISE_STDDEV)
            rating = min(max(round(score), 1), 5)
            day = user_id + DAYS_BETWEEN_RATINGS * rating_index
            yield user_id, film.item_id, rating, START_TIMESTAMP + SECONDS_PER_DAY * day


def draw_invoice_items(rng: random.Random, all_items: list[str]) -> list[str]:
    """Return some items of one or two groups and one random item, without duplicates."""
    group_count = rng.choice(GROUP_COUNTS)
    items = []
    for group in rng.sample(ITEM_GROUPS, group_count):
        for item in group:
            if rng.random() < PURCHASE_PROBABILITY:
                items.append(item)
    items.append(rng.choice(all_items))
    return list(dict.fromkeys(items))


def assign_item_codes() -> dict[str, str]:
    items = dict.fromkeys(item for group in ITEM_GROUPS for item in group)
    return {item: f"G{number:02}" for number, item in enumerate(items, 1)}


def generate_invoice_rows(rng: random.Random) -> Iterator[Row]:
    yield "invoice", "item", "description", "quantity", "price"
    prices = {item: price for group in ITEM_GROUPS for item, price in group.items()}
    item_codes = assign_item_codes()
    for invoice_id in INVOICE_IDS:
        for item in draw_invoice_items(rng, list(prices)):
            is_return = rng.random() < RETURN_PROBABILITY
            quantity = -1 if is_return else rng.choice(QUANTITIES)
            yield invoice_id, item_codes[item], item, quantity, prices[item]


def draw_customer_lines(rng: random.Random) -> Iterator[tuple[int, str, int]]:
    """Yield the day, the item and the quantity of each of a customer's lines. A return comes a day after its sale."""
    groups = rng.sample(ITEM_GROUPS, GROUPS_PER_CUSTOMER)
    for day in rng.sample(range(SHOP_DAY_COUNT - 1), rng.randint(*ORDER_COUNT_RANGE)):
        is_summer_order = day >= SUMMER_START_DAY and rng.random() < SUMMER_PROBABILITY
        group = SUMMER_GROUP if is_summer_order else rng.choice(groups)
        for item in rng.sample(list(group), ITEMS_PER_ORDER):
            quantity = rng.choice(QUANTITIES)
            yield day, item, quantity
            if rng.random() < RETURN_PROBABILITY:
                yield day + 1, item, -quantity


def generate_purchase_rows(rng: random.Random) -> Iterator[Row]:
    yield "date", "customer", "item", "description", "quantity"
    item_codes = assign_item_codes()
    rows = []
    for customer_id in CUSTOMER_IDS:
        for day, item, quantity in draw_customer_lines(rng):
            rows.append((str(FIRST_SHOP_DATE + timedelta(day)), customer_id, item_codes[item], item, quantity))
    yield from sorted(rows)


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def write_samples(output_directory: Path) -> None:
    write_csv(output_directory / "drinks.csv", generate_drink_rows())
    write_csv(output_directory / "ratings.csv", generate_rating_rows(random.Random(1)))
    write_csv(output_directory / "films.csv", generate_film_rows())
    write_csv(output_directory / "invoices.csv", generate_invoice_rows(random.Random(2)))
    write_csv(output_directory / "purchases.csv", generate_purchase_rows(random.Random(3)))


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_OUTPUT_DIRECTORY)
