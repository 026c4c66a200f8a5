"""What the translator needs to know of a model's tokens."""

from collections.abc import Sequence

from docmt.actors.language.splitting import Range


class Vocabulary:
    """This base serves a model whose tokenizer is out of reach, by an estimate."""

    reserved: Sequence[str] = ()
    """Tokens that steer the model, and that a user's text must not turn into."""

    def count(self, text: str) -> int:
        return (len(text.encode()) * 2 + 6) // 7  # 3.5 bytes a token errs on the high side

    def unknown(self, text: str) -> list[Range]:
        """The parts of a text that the model could not write back."""
        return []

    def spelled(self, text: str) -> str:
        """Without the words that have no tokens."""
        return text
