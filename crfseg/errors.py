"""The errors that a user can cause. Each message is one line that names the cause."""


class CrfsegError(Exception):
    """Base of every error that crfseg raises on purpose."""


class InputError(CrfsegError, ValueError):
    """A text, corpus, path or setting cannot be used."""


class TooLittleText(InputError):
    """There is not enough text to fine-tune on and still check the result."""

    def __init__(self, more: int) -> None:
        super().__init__(more)
        self.more = more  # characters

    def __str__(self) -> str:
        return (
            f"too little text to fine-tune and check the result: add about {self.more:,} characters"
        )


class ModelError(CrfsegError, ValueError):
    """A model or checkpoint file cannot be used."""


class TrainingError(CrfsegError, RuntimeError):
    """Training could not go on."""


def require_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
