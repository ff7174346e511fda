"""The PDF's colours."""

from reportlab.lib.colors import HexColor

INK = HexColor("#1b1d26")
MUTED = HexColor("#626676")
RULE = HexColor("#e0e1e8")
STRONG_RULE = HexColor("#9ca0b0")
WASH = HexColor("#f4f5f9")
ACCENT = HexColor("#4f55d2")
REST = HexColor("#b9bcc8")
SERIES = (ACCENT, *map(HexColor, ("#e08a1e", "#1a9c8c", "#d1495b", "#56b4e9", "#8d5a2b", "#c77dd6", "#7a9a1f")))
