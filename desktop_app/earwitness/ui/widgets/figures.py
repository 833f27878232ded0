"""A report's figure, which is drawn for paper, in the window's theme."""

import io

from PySide6.QtGui import QColor, QImage

from earwitness.domain.colours import LIGHT
from earwitness.ui.widgets.theme import colours

_LUMA = (0.299, 0.587, 0.114)


def themed(png: bytes) -> QImage:
    """Returns the figure as an image for the present theme.

    In the dark, lightness is turned round and hue is kept, and white becomes the colour of a card.
    """
    if colours() is LIGHT:
        return QImage.fromData(png)
    from PIL import Image

    card = QColor(colours().card)
    matrix: list[float] = []
    for channel, floor in enumerate((card.red(), card.green(), card.blue())):
        # Each channel becomes itself + 255 - 2 × luma, squeezed into what is above the card's colour.
        room = 1 - floor / 255
        for source, weight in enumerate(_LUMA):
            itself = 1 if source == channel else 0
            matrix.append(room * (itself - 2 * weight))
        matrix.append(255)
    turned = Image.open(io.BytesIO(png)).convert("RGB").convert("RGB", tuple(matrix))
    return QImage(turned.tobytes(), *turned.size, turned.width * 3, QImage.Format.Format_RGB888).copy()
