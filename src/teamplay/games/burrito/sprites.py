"""The kitchen's artwork. Each sprite is centred on the origin and fits a cell one unit wide."""

from teamplay.games.burrito.contents import ITEMS, PART, PLATES, STATIONS, parts_of
from teamplay.games.drawing import Polygon, Sprite, box, ellipse

BACKGROUND = "#2b2733"
COOK_COLOURS = ("#2f7fd6", "#e8772e")
STEEL, DARK, WHITE, SKIN = "#aab4bd", "#33363d", "#fbfaf6", "#f0c39a"
RAW_MEAT, STEAK, CAP, FRIED_CAP, STALK, WHEAT = "#d9505c", "#7b3f24", "#9a6fb8", "#6b4590", "#f1e4d0", "#ecc873"
BARS = {"cooking": "#f2c14e", "ready": "#4cb963", "late": "#e5484d", "track": "#1e1b24"}


def square(colour: str, half: float) -> Polygon:
    return box(colour, -half, -half, half, half)


def moved(sprite: Sprite, x: float, y: float, scale: float) -> Sprite:
    return tuple(Polygon(colour, tuple((x + scale * u, y + scale * v) for u, v in points)) for colour, points in sprite)


def _dice(colour: str) -> Sprite:
    spots = ((-0.13, -0.08), (0.03, -0.13), (0.15, 0.02), (-0.02, 0.04), (-0.15, 0.11), (0.06, 0.17))
    return tuple(box(colour, x - 0.06, y - 0.06, x + 0.06, y + 0.06) for x, y in spots)


def _heap(colour: str, grain: str) -> Sprite:
    spots = ((-0.1, -0.04), (0.03, -0.1), (0.1, 0.04), (-0.03, 0.08))
    return ellipse(grain, 0, 0, 0.24), ellipse(colour, 0, 0, 0.21), *(ellipse(grain, *at, 0.04, 0.02) for at in spots)


PLATE = (ellipse("#8f99a3", 0, 0.02, 0.35), ellipse(WHITE, 0, 0, 0.34), ellipse("#dfe7ee", 0, 0, 0.26))
DIRTY = (*PLATE, ellipse("#9b7b4a", -0.08, 0.04, 0.15, 0.1), ellipse("#7d8f45", 0.12, -0.1, 0.08, 0.06))
FOOD: dict[str, Sprite] = {
    "meat": (ellipse("#f7d9d4", 0, 0, 0.3, 0.22), ellipse(RAW_MEAT, 0, 0, 0.26, 0.18), ellipse(WHITE, 0.1, 0, 0.05)),
    "mushroom": (
        box(STALK, -0.08, -0.02, 0.08, 0.26),
        ellipse(CAP, 0, -0.07, 0.27, 0.17),
        ellipse(STALK, -0.1, -0.1, 0.04),
        ellipse(STALK, 0.09, -0.06, 0.05),
    ),
    "tortilla": (ellipse(WHEAT, 0, 0, 0.28), ellipse("#cf9f4a", -0.1, -0.08, 0.04), ellipse("#cf9f4a", 0.1, 0.1, 0.05)),
    "rice": (box("#b08d57", -0.2, -0.1, 0.2, 0.26), *moved(_heap(WHITE, "#d8d2c0"), 0, -0.1, 0.85)),
    "cut_meat": _dice(RAW_MEAT),
    "cut_mushroom": _dice(CAP),
    "grill_steak": _dice("#b5653a"),
    "grill_mushroom": _dice(CAP),
    "pot_rice": _heap(WHITE, "#d8d2c0"),
    "charcoal": (ellipse("#6e6a70", 0, 0, 0.27, 0.24), *_dice("#141216")),
    "extinguisher": (
        box("#d7263d", -0.12, -0.16, 0.12, 0.32),
        box(WHITE, -0.12, 0, 0.12, 0.12),
        box(DARK, -0.05, -0.3, 0.05, -0.16),
        box(DARK, -0.05, -0.32, 0.24, -0.25),
    ),
    "dirty_plate": DIRTY,
    "dirty_plate_h": DIRTY,
}


def _plate(parts: str) -> Sprite:
    filling = STEAK if "S" in parts else FRIED_CAP
    if len(parts) == 3:
        wrap = (ellipse(WHEAT, -0.15, 0, 0.13, 0.15), box(WHEAT, -0.15, -0.15, 0.16, 0.15))
        return *PLATE, *wrap, box("#cf9f4a", -0.06, -0.15, -0.02, 0.15), ellipse(filling, 0.16, 0, 0.12, 0.15)
    toppings = {"T": FOOD["tortilla"], "R": moved(FOOD["pot_rice"], -0.1, -0.04, 0.65)}
    toppings |= dict.fromkeys("SM", moved(_dice(filling), 0.09, 0.04, 0.7))
    return PLATE + tuple(polygon for part, topping in toppings.items() if part in parts for polygon in topping)


def _station(name: str) -> Sprite:
    fittings = {
        "grill": (square(DARK, 0.42), *(box("#7c828c", -0.36, y, 0.36, y + 0.04) for y in (-0.3, -0.11, 0.08, 0.27))),
        "pot": (box(DARK, -0.47, -0.07, 0.47, 0.07), ellipse(STEEL, 0, 0, 0.38), ellipse("#56616b", 0, 0, 0.31)),
        "board": (
            box("#f0d9a8", -0.4, -0.33, 0.4, 0.33),
            box(STEEL, 0.29, -0.28, 0.36, 0.08),
            box(DARK, 0.3, 0.08, 0.35, 0.28),
        ),
        "sink": (square(STEEL, 0.44), square("#69b7e0", 0.36), box("#56616b", -0.05, -0.47, 0.05, -0.2)),
        "hatch": (square(STEEL, 0.44), square("#3d4650", 0.37)),
        "window": (
            square("#2e8b62", 0.44),
            ellipse("#f2c14e", 0, 0.03, 0.22),
            box("#2e8b62", -0.3, 0.1, 0.3, 0.3),
            box(WHITE, -0.29, 0.1, 0.29, 0.17),
            ellipse("#f2c14e", 0, -0.22, 0.05),
        ),
        "bin": (ellipse("#59636b", 0, 0, 0.39), ellipse("#1e1b24", 0, 0, 0.3), box("#59636b", -0.3, -0.04, 0.3, 0.04)),
        "counter": (),
    }
    crate = (square("#6f4a2a", 0.44), square("#4a301b", 0.38), *FOOD.get(name, ()))
    return square("#a87748", 0.5), square("#c4935f", 0.47), *fittings.get(name, crate)


def _cook(colour: str) -> Sprite:
    """Seen from above, facing east."""
    hands = (ellipse(SKIN, 0.24, side * 0.25, 0.08) for side in (-1, 1))
    hat = (ellipse(WHITE, x - 0.07, y, 0.13) for x, y in ((0.07, 0), (-0.04, 0.08), (-0.04, -0.08)))
    return *hands, ellipse(colour, -0.03, 0, 0.29, 0.39), ellipse(SKIN, 0.07, 0, 0.18), *hat


FLAME = ((-0.3, 0.3), (-0.38, -0.1), (-0.2, 0), (-0.08, -0.48), (0.1, -0.12), (0.26, -0.3), (0.38, 0.08), (0.26, 0.3))
SPRITES: dict[str, Sprite] = {
    "nothing": (),
    **{item: _plate(parts_of(item)) if item in PLATES else FOOD[item] for item in (*ITEMS[1:], *PART)},
    **{f"{name} cell": _station(name) for name in STATIONS},
    "floor cell": (square("#ddd3c0", 0.5), square("#efe7d6", 0.48)),
    **{f"cook {seat}": _cook(colour) for seat, colour in enumerate(COOK_COLOURS)},
    **{name: (box(colour, 0, -0.5, 1, 0.5),) for name, colour in BARS.items()},
    "fire": (Polygon("#f2542d", FLAME), *moved((Polygon("#ffd23f", FLAME),), 0, 0.12, 0.55)),
    "shade": (square("#14121a", 0.5),),
    "ticket": (box("#f6efdf", -0.62, -0.45, 0.62, 0.45),),
}
