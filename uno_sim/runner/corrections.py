"""Keeps the games of version 0.1.0 apart from those that a later correction has changed.

Each correction touches few tables, so the engine's version, which would lock every folder, was not
raised. Where one could apply, the stored games are played again, and only a difference is refused.
"""

from uno_sim.cards.editions import EXTRA_WILDS
from uno_sim.engine.rulebook import dormant_options
from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.jit.hashing import members_of, names_reached
from uno_sim.results.storage.checkpoints import CheckpointFolder
from uno_sim.results.storage.manifest import Manifest
from uno_sim.strategies._sensible import FAR_FROM_MERCY
from uno_sim.workers.loading.references import named_in

_UNCORRECTED = "0.1.0"
_DEALING = {"from_view", "resample", "roll_out"}


def is_uncorrected(manifest: Manifest) -> bool:
    return manifest["versions"].get("uno_sim") == _UNCORRECTED


def correction_to(manifest: Manifest, variant: Variant, seats: int) -> str:
    """The correction that could have changed a folder's games of this variant, if any."""
    if not is_uncorrected(manifest):
        return ""
    rules = variant.rules
    if any(map(_deals_hidden_cards, variant.players)):
        return "`search` and `Position.from_view` now deal hidden cards that fit the play so far"
    if rules.opening == "official" and any(each.name in EXTRA_WILDS for each in rules.deck.types):
        return "a blank, Swap Hands or Shuffle Hands card that is turned up now opens the game"
    if rules.house_rules:
        return (
            "a house rule no longer changes what the players infer, or how the seats are numbered"
            " while it acts"
        )
    if dormant_options(rules, seats) or rules.mercy > FAR_FROM_MERCY:
        return "the built-in strategies no longer play to an option that does not come into play"
    return ""


def _deals_hidden_cards(player: PlayerSpec) -> bool:
    """Code that is kept out of this process is left to the check of a run's first games."""
    sources = [player.source, *named_in(player.params)]
    classes = [members_of(each.load()) for each in sources if not each.isolated]
    return any(_DEALING & names_reached(members.values(), members) for members in classes)


def corrected(what: str, correction: str, consequence: str) -> InputError:
    return InputError(
        f"{what} were played in uno-sim {_UNCORRECTED} and come out otherwise today, because"
        f" {correction}. {consequence} The stored tables and the report still open. For today's"
        " games, run the experiment again with another --out."
    )


def refuse_to_mix(folder: CheckpointFolder, *experiments: Experiment) -> None:
    """For a search or a training that is about to add games to its checkpoint.

    A checkpoint keeps no game to compare with, so a correction that could apply is enough.
    """
    if not (earlier := folder.earlier):
        return
    for setting in (each for experiment in experiments for each in experiment.settings):
        for variant in setting.variants:
            if correction := correction_to(earlier, variant, setting.seats):
                raise InputError(
                    f"The {folder.work} in {folder.path} was begun in uno-sim {_UNCORRECTED}, and"
                    f" its games may come out otherwise today, because {correction}. So it cannot"
                    f" go on, and is left as it was. {folder.afresh}"
                )
