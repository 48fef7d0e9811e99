"""Pictures from files: one image, and folders of photographs with one folder per person."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from workings.derivations.errors import InputError
from workings.numeric.voting.election import Sides

Photos = NDArray[np.uint8]  # (photo, y, x)

PAPER_SHAPE = (120, 80)


def is_image(path: Path) -> bool:
    """Whether the file's suffix is that of a format that Pillow reads."""
    return Image.registered_extensions().get(path.suffix.lower()) in Image.OPEN


def read_image(path: Path) -> Image.Image:
    """An upright image with 8 bits in each channel. Pillow's limit on the number of pixels applies."""
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            Image.open(path) as opened,
        ):
            image = ImageOps.exif_transpose(opened)
    except (
        OSError,
        ValueError,
        SyntaxError,
        Image.DecompressionBombError,
        Image.DecompressionBombWarning,
    ) as error:
        raise InputError(f"{path}: cannot read the image: {error}") from None
    if image.mode[0] not in "IF":
        return image
    # Pillow would clip deeper grey levels at 255. Take the least full scale that holds them.
    levels = np.nan_to_num(np.asarray(image, np.float64)).clip(0)
    top = levels.max()
    scale = 1 if top <= 1 else 2 ** max(8, int(top).bit_length()) - 1
    return Image.fromarray(np.rint(levels * (255 / scale)).astype(np.uint8))


def read_faces(folder: str | Path, shape: Sides = PAPER_SHAPE) -> dict[str, Photos]:
    """Each subfolder's images, in grey and resized to `shape`. Hidden and other files are skipped."""
    faces = {}
    for person in _visible(Path(folder)):
        paths = (
            [path for path in _visible(person) if path.is_file() and is_image(path)]
            if person.is_dir()
            else []
        )
        if paths:
            photos = [read_image(path).convert("L").resize(shape[::-1]) for path in paths]
            faces[person.name] = np.stack([np.asarray(photo) for photo in photos])
    if len(faces) < 2:
        raise InputError(
            f"{folder} needs one folder of images for each of 2 or more people, and has {len(faces)}"
        )
    return faces


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
