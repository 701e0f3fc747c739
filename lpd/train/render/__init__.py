"""Training scenes: real and rendered plates, decoys and whole streets, through a simulated camera."""

from .plates import draw_plate
from .scene import Kind, Mark, Scene
from .sprites import Light, Sprite, paste
from .stock import Stock
from .styles import FAMILIES, Style, random_style
from .tiles import close_up, decoy_tile, lookalike_tile, real_tile, rendered_tile, scrap, street
from .vehicles import demo_scene, draw_road, draw_vehicle, park

__all__ = [
    "FAMILIES",
    "Kind",
    "Light",
    "Mark",
    "Scene",
    "Sprite",
    "Stock",
    "Style",
    "close_up",
    "decoy_tile",
    "demo_scene",
    "draw_plate",
    "draw_road",
    "draw_vehicle",
    "lookalike_tile",
    "park",
    "paste",
    "random_style",
    "real_tile",
    "rendered_tile",
    "scrap",
    "street",
]
