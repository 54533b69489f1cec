"""Names and numbers as they are written on a picture."""


def shortened(name: str, longest: int) -> str:
    return name if len(name) <= longest else name[: longest - 1] + "…"


def written(value: float, form: str = ".3g") -> str:
    """With a real minus sign."""
    return format(value, form).replace("-", "−")


def chance(probability: float) -> str:
    """In whole per cent, though never rounded up to a certainty."""
    return ">99%" if probability >= 0.995 else f"{probability:.0%}"
