"""The names that people give house rules, and the option that each one means.

A name is compared by its words, so order, punctuation and fillers such as "allow" don't count, and
"+4", "plus four" and "draw 4" are one word. A name that starts with "no" gets the rule's opposite.
Anything else is put right only if it is a slip of a letter or two: a looser match would send
`draw_to_match` to `draw_four`, and a wrong hint is worse than none.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from uno_sim import parse


class CommonRule(NamedTuple):
    """Each text between backticks is a setting, as a file has it."""

    names: str
    on: str
    off: str = ""  # for "no_NAME"


COMMON_RULES = (
    # Drawing
    CommonRule(
        "draw_to_match draw_to_play draw_until draw_until_play draw_until_playable until_playable"
        " draw_until_match draw_until_you_can_play draw_until_valid keep_drawing infinite_draw"
        " unlimited_draw endless_draw continuous_draw forever_draw pick_up_until_playable",
        "`draw: until_playable`",
        "`draw: one`",
    ),
    CommonRule("draw_one draw_once single_draw draw_only_one", "`draw: one`"),
    CommonRule(
        "force_play must_play mandatory_play compulsory_play auto_play",
        "`play_drawn: must` (a playable card just drawn is laid) or `voluntary_draw: false` (a seat"
        " that can lay a card may not draw)",
        "`play_drawn: may` (a card just drawn may be kept) or `voluntary_draw: true` (a seat that"
        " can lay a card may draw)",
    ),
    CommonRule("must_play_drawn force_play_drawn", "`play_drawn: must`", "`play_drawn: may`"),
    CommonRule(
        "play_drawn play_after_draw play_after_drawing draw_and_play draw_then_play",
        "`play_drawn: may`",
        "`play_drawn: never`",
    ),
    CommonRule("draw_ends_turn pass_after_draw draw_and_pass", "`play_drawn: never`"),
    CommonRule(
        "voluntary_draw optional_draw free_draw draw_anytime draw_any_time always_draw renege"
        " reneging strategic_draw draw_by_choice",
        "`voluntary_draw: true`",
        "`voluntary_draw: false`",
    ),
    CommonRule(
        "draw_skips skip_after_draw skip_on_draw draw_and_skip lose_turn lose_turn_after_draw"
        " draw2_skips draw4_skips skip_after_draw2 skip_after_draw4",
        "`draw_skips: true`",
        "`draw_skips: false`",
    ),
    CommonRule("play_after_penalty play_after_draw2 play_after_draw4", "`draw_skips: false`"),
    # Answering a draw card
    CommonRule(
        "stack progressive progressive_uno progressive_draw stack_draw stack_same stack_plus chain"
        " chain_draw"
        " chaining cumulative cumulative_draw accumulate accumulate_draw stack_penalties"
        " stack_draw4 draw4_on_draw4 stack_draw4_on_draw4",
        "`stacking: same`",
        "`stacking: none`",
    ),
    CommonRule(
        "stack_draw2 draw2_on_draw2 stack_draw2_on_draw2 stack_draw2_only",
        "`stacking: draw_two` (Draw Twos alone) or `stacking: same` (Wild Draw Fours too)",
        "`stacking: none`",
    ),
    CommonRule(
        "stack_any stack_all stack_mixed mix_stack cross_stack stack_draw2_draw4 draw2_on_draw4"
        " stack_draw2_on_draw4",
        "`stacking: any` (either draw card on either) or `stacking: up` (only on one that draws"
        " no more)",
        "`stacking: same`",
    ),
    CommonRule("stack_up stack_higher stack_equal_or_higher escalate", "`stacking: up`"),
    CommonRule(
        "stack_must_match stack_match stack_colour stack_same_colour stack_match_colour",
        "`stack_must_match: true`",
        "`stack_must_match: false`",
    ),
    CommonRule(
        "deflect deflection reflect reflection bounce redirect block block_draw deflect_draw"
        " reflect_draw dodge",
        "`deflect: matching` (a Skip or Reverse of the colour passes a draw on) or `deflect: any`",
        "`deflect: none`",
    ),
    CommonRule(
        "reverse_draw reverse_deflects reverse_reflects reverse_blocks no_u",
        "`deflect: matching` with `deflect_with: reverse`",
    ),
    CommonRule(
        "skip_deflects skip_blocks skip_passes_draw",
        "`deflect: matching` with `deflect_with: skip`",
    ),
    # The Wild Draw Four
    CommonRule(
        "bluff bluffing challenge challenging draw4_challenge draw4_bluff call_bluff",
        "`draw_four: challenge`",
        "`draw_four: free` (it may always be laid, and is never challenged) or"
        " `draw_four: restricted` (only by a seat without the current colour)",
    ),
    CommonRule(
        "restrict_draw4 restricted_draw4 strict_draw4 honest_draw4 legal_draw4 draw4_last_resort",
        "`draw_four: restricted`",
        "`draw_four: free`",
    ),
    CommonRule("draw4_anytime free_draw4 draw4_any_time", "`draw_four: free`"),
    # Laying more than one card, or out of turn
    CommonRule(
        "jump_in jump jumping_in cut cut_in throw_in butt_in snap interrupt intercept interception"
        " out_of_turn play_out_of_turn speed_play",
        "`jump_in: numbers` (with number cards) or `jump_in: all`",
        "`jump_in: none`",
    ),
    CommonRule(
        "double pair play_doubles play_pairs double_down double_play twins play_identical"
        " identical duplicates",
        "`doubles: true`",
        "`doubles: false`",
    ),
    CommonRule(
        "set multiple play_multiple multi_play multi same_number same_rank play_same_number"
        " stack_numbers stack_same_number multiples triples",
        "`sets: true` (any cards of one number) or `doubles: true` (two identical cards)",
        "`sets: false` and `doubles: false`",
    ),
    # What cards do
    CommonRule(
        "seven_zero seven_o seveno 70 07 seven_swap seven_swaps_hands zero_rotate zero_pass"
        " zero_swap rotate_hands pass_hands",
        "`seven_zero: true`",
        "`seven_zero: false`",
    ),
    CommonRule(
        "swap_hands trade_hands switch_hands",
        "`edition: swap_hands` (the wild card) or `seven_zero: true` (on a 7)",
    ),
    CommonRule("shuffle_hands wild_shuffle_hands", "`edition: shuffle_hands`"),
    CommonRule(
        "reverse_skips reverse_is_skip reverse_as_skip reverse_acts_as_skip two_player_skip",
        "`two_player_reverse: skip`",
        "`two_player_reverse: plain`",
    ),
    CommonRule("discard_all", "`cards.discard_all.copies: 1`"),
    CommonRule("skip_everyone skip_all", "`cards.skip_everyone.copies: 1`"),
    CommonRule("roulette colour_roulette", "`cards.colour_roulette.copies: 4`"),
    CommonRule("blank customisable_wild custom_wild", "`cards.blank.copies: 3`"),
    CommonRule("custom_cards special_cards deck_composition", "`cards`"),
    CommonRule("no_mercy show_em_no_mercy", "`preset: no_mercy`"),
    CommonRule("official classic standard original mattel box", "`preset: official`"),
    CommonRule("baratov russian", "`preset: baratov`"),
    # The deal
    CommonRule(
        "starting_cards start_cards initial_cards",
        "`hand_size: 7` (the cards dealt) or `opening` (the card turned up)",
    ),
    CommonRule(
        "starting_hand starting_hand_size start_hand initial_hand"
        " initial_hand_size cards_per_player cards_per_hand deal_size cards_dealt hand_cards",
        "`hand_size: 7`",
    ),
    CommonRule("deck num_decks n_decks number_decks deck_count packs", "`decks: 2`"),
    CommonRule("double_deck two_decks", "`decks: 2`"),
    CommonRule("first_card opening_card", "`opening`"),
    CommonRule(
        "start_on_number start_with_number first_number number_start",
        "`opening: number`",
    ),
    CommonRule("handicap head_start", "`extra_cards: 2`"),
    # Going out
    CommonRule(
        "finish_on_wild end_on_wild win_on_wild win_with_wild out_on_wild go_out_on_wild"
        " wild_finish wild_last",
        "`finish_on: any`",
        "`finish_on: coloured`",
    ),
    CommonRule(
        "finish_on_action end_on_action win_on_action win_with_action out_on_action action_finish"
        " go_out_on_action action_last end_on_special finish_on_special",
        "`finish_on: any`",
        "`finish_on: number`",
    ),
    CommonRule(
        "finish_on_number end_on_number win_on_number out_on_number go_out_on_number number_finish"
        " last_number last_must_be_number must_end_on_number",
        "`finish_on: number`",
        "`finish_on: any`",
    ),
    CommonRule(
        "call_uno say_uno uno_call call_penalty missed_uno forgot_uno forget_uno_penalty"
        " uno_call_penalty callout callout_penalty",
        "`uno_penalty: 2`",
        "`uno_penalty: 0`",
    ),
    CommonRule(
        "knock_out elimination eliminate hand_limit card_limit max_cards max_hand"
        " max_hand_size bust",
        "`mercy: 25`",
        "`mercy: 0`",
    ),
    CommonRule(
        "play_to_last play_to_end play_until_last play_until_one_left last_man_standing"
        " last_player_standing last_one_standing last_player_loses continue_after_win keep_playing"
        " play_for_places places placings",
        "`play_on: true`",
        "`play_on: false`",
    ),
    CommonRule(
        "team team_play team_mode partner partnership 2v2 two_v_two 2_vs_2",
        "`partners: true`",
        "`partners: false`",
    ),
    CommonRule(
        "open_cards open_hand face_up show_hands visible_hands reveal_hands",
        "`open_hands: all`",
        "`open_hands: none`",
    ),
    CommonRule("see_partner see_partner_hand show_partner_hand", "`open_hands: partner`"),
    # Matches
    CommonRule(
        "target_score target_points points_to_win score_to_win winning_score score_limit"
        " point_limit max_score max_points play_to",
        "`target: 500`",
    ),
    CommonRule("winner_takes winner_takes_all winner_scores", "`scoring: winner_takes`"),
    CommonRule("own_hand lowest_wins lowest_score_wins golf golf_scoring", "`scoring: own_hand`"),
    CommonRule("turn_limit move_limit max_moves max_steps", "`max_turns: 10000`"),
    # No option plays these.
    CommonRule(
        "run straight sequence consecutive slap slap_six slap_nine silent_seven stack_skips"
        " draw_limit max_draw max_stack stack_limit",
        "a rule of your own in Python, listed under `house_rules`",
    ),
)

_NOT_RULES = ("seats", "players", "games", "matches", "seed")
_NEGATIONS = (
    "no",
    "not",
    "non",
    "never",
    "disable",
    "disallow",
    "forbid",
    "ban",
    "without",
    "cant",
    "cannot",
    "dont",
)
_FILLERS = {"allow", "allowed", "enable", "enabled", "use", "can", "rule", "house", "the", "a"}
_FILLERS |= {"of", "is", "and", "you", "mode"}
_SYNONYMS = {
    **dict.fromkeys(("stacking", "stackable", "stacked"), "stack"),
    **dict.fromkeys(("till", "til"), "until"),
    **{"forced": "force", "matching": "match", "7": "seven", "0": "zero", "1": "one"},
}
_DRAW_CARD = re.compile(r"(?:wild_?)?(?:draw|plus|\+)_?(?:(2|two)|4|four)s?(?![a-z0-9])")


def hint(typed: object, known: Collection[str]) -> str:
    """A sentence for whoever typed a key that is not one of the `known` rule keys and traits."""
    if found := meant(typed, known):
        return found
    if parse.word(typed) in _NOT_RULES:
        return f"{parse.word(typed)} is no rule: give it beside the rules."
    return f"Choose from: {', '.join(known)}."


def meant(typed: object, known: Collection[str]) -> str:
    """As `hint`, but empty where nothing is known of the name."""
    spelling = parse.key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(typed)[:100]))
    if same := next((key for key in known if _joined(key) == _joined(spelling)), None):
        return f"Did you mean {same!r}?"
    if spelling in _NOT_RULES or f"{spelling}s" in _NOT_RULES:
        return ""
    if advice := _advice(spelling):
        return _if_known(advice, known)
    # A name that starts otherwise is another word, or the opposite: `bet`, `unstackable`.
    alike = [name for name in _NAMES if name[:3] == spelling[:3]]
    if slip := parse.misspelt(spelling, [*known, *alike]):
        return f"Did you mean {slip!r}?" if slip in known else _if_known(_NAMES[slip].on, known)
    return ""


def settings_in(advice: str) -> list[tuple[str, str]]:
    """Each key that some advice names, with its value if it gives one."""
    return re.findall(r"`([\w.]+)(?:: (\w+))?`", advice)


def _advice(spelling: str) -> str:
    first, _, rest = spelling.replace("'", "").partition("_")
    if rule := _rule_named(spelling):
        return rule.on
    if first in _NEGATIONS and (rule := _rule_named(rest)):
        return rule.off
    if spelling.startswith("no") and (rule := _rule_named(spelling[2:])):
        return rule.off
    return ""


def _rule_named(spelling: str) -> CommonRule | None:
    words = _words(spelling)
    bare = tuple(word for word in words if word != "card")
    return _BY_LETTERS.get(_joined(spelling)) or _BY_WORDS.get(words) or _BY_WORDS.get(bare)


def _if_known(advice: str, known: Collection[str]) -> str:
    exist = all(key.partition(".")[0] in known for key, _ in settings_in(advice))
    return f"Here that is {advice}." if exist else ""


def _words(spelling: str) -> tuple[str, ...]:
    marked = _DRAW_CARD.sub(lambda card: "_draw2_" if card[1] else "_draw4_", spelling)
    words = (_SYNONYMS.get(word, word) for word in re.findall(r"[^\W_]+", marked))
    singular = (word.removesuffix("s") for word in words if word not in _FILLERS)
    return tuple(sorted(word for word in singular if word not in _FILLERS))


def _joined(spelling: str) -> str:
    return re.sub(r"[^\w+]|_", "", spelling)


_NAMES = {name: rule for rule in COMMON_RULES for name in rule.names.split()}
_BY_WORDS = {_words(name): rule for name, rule in _NAMES.items()}
_BY_LETTERS = {_joined(name): rule for name, rule in _NAMES.items()}
