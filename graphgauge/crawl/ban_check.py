"""Tells a vertex's refusal from a ban, an expired token or an outage. It sends nothing itself.

Those refuse every vertex, in any words: "private", 404, an empty list. Believing them would end a job with a small
"exact" count. So every reply that could come from one is *held*, and no method reads it, until a request sent after
it has been answered well. That costs nothing, since the walks go on meanwhile and make such requests anyway.

A ban may also end before anyone notices. So refusals that are unlikely, by their wording or by how many came in a
row, are *suspects* and are asked again. If one then gives its list, everything that is held is withdrawn.
"""

import math
import re
import time
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from typing import Any

from graphgauge.crawl.fetcher import Passage
from graphgauge.errors import CredentialError, SourceError
from graphgauge.evidence.replies import CountsOf, ProfilesOf, Question
from graphgauge.oracles.base import Listing

UNLIKELY, VERY_UNLIKELY, ALARMING = 0.02, 0.002, 0.0001
"""Chances of so many refusals in a row on a sound source: the last is a suspect; all are; nothing else is sent."""
FEWEST_FOR_ALARM, MOST_FOR_ALARM = 8, 48
CHECKS_SHARE, FREE_CHECKS = 0.015, 2
"""Refusals that are merely unlikely are asked again only while all checks stay within this share of the replies."""
MOST_SUSPECTS_ASKED = 6
"""Of those that one good reply would confirm. A ban leaves many, and any one of them shows it."""
KEPT_FOR_CONTROLS = 8
"""Of the reserve. With no more left, only the suspects of an alarming streak are asked again."""
DOUBTFUL_PAGES = 3
"""Of a doubted list, the last requests are made again: a ban may have ended one direction, and then the other."""
CONTROLS_KEPT = 8
WATCHFUL_FOR = 100
"""Replies after a ban was found, during which every refusal is a suspect."""
BRIEF, FALSE_REFUSAL = 2, 1e-6
"""A source *wavers* if it takes back a refusal from a streak so brief that it was no ban: one of its servers or tokens
is bad. From then on a refusal is asked for until so many false ones in a row have this chance."""
GOOD_REPLIES_KEPT = 256
PATIENCE = 30.0
"""Seconds before a vertex that keeps failing has its last tries. Once that has been in vain, no other is waited for."""


def is_refusal(question: Question, listing: Listing) -> bool:
    if isinstance(question, CountsOf) and not listing.unreadable:
        return listing.hints is None or not any(listing.hints)
    given_up = listing.unreadable == "too_long" and listing.cut_after is None  # by us, and not by the source
    return not given_up and not len(listing.neighbors)


def stopped_working(refusal: Listing) -> SourceError:
    """For a source that refuses what it gave before."""
    cause = refusal.cause or (f"it calls them {refusal.unreadable}" if refusal.unreadable else "they come back empty")
    told = (
        f"The source has stopped working for us. It now refuses even lists that it gave before ({cause}). No such "
        "refusal was counted, and all else is kept."
    )
    if refusal.blames_credential:
        return CredentialError(
            f"{told} The token may have expired, or we may be banned: run or resume the job again with a valid "
            "token, or later.",
            field="source.token",
        )
    return SourceError(f"{told} We may be banned, or it may be down: run or resume the job again.", field="source")


@dataclass(slots=True)
class Held:
    listing: Listing
    passage: Passage
    suspect: bool = False
    alarming: bool = False
    asked_again: int = 0
    streak: list[Question] = field(default_factory=list)
    wording: str = ""
    refused_at: int = 0
    """The tick at which the request that was first refused was sent."""
    has_waited: bool = False
    """Whether its patience ran out before this run was loaded."""


class BanCheck:
    def __init__(self, reserve: float) -> None:
        self.reserve = reserve
        """The requests that are left for checks. Only strong signs of a ban may overdraw it."""
        self.held: dict[Question, Held] = {}
        self.to_ask_again: dict[Question, None] = {}
        self.replies = self.broken = 0
        """Of those that are confirmed."""
        self._in_question: list[Question] = []  # confirmed once `to_ask_again` is empty
        self._streak: list[Question] = []
        self._good_sent = deque[int](maxlen=GOOD_REPLIES_KEPT)
        self._false_alarms = 0
        self._worked_at = self._failed_at = 0
        self._watchful_until = self._waverings = 0
        self._wordings: Counter[str] = Counter()
        self._kinds: set[str | None] = set()
        self._checks = self._believed_at_once = self._fullest_page = self._ends_checked = 0
        self._controls: list[tuple[int, Question]] = []
        self._tried: list[Question] = []  # as controls, since the last good one

    @property
    def alarmed(self) -> bool:
        streak = len(self._streak)
        unlikely = streak >= FEWEST_FOR_ALARM << self._false_alarms and self._chance(None) <= ALARMING
        return unlikely or streak >= MOST_FOR_ALARM

    @property
    def patient_until(self) -> float:
        """By the clock: when the suspects that have their last tries may be asked again."""
        last = (self.held[each] for each in self.to_ask_again if self.held[each].asked_again)
        return max(((each.passage.gave_up_at or 0) + PATIENCE for each in last if self._may_recover(each)), default=0)

    def next_control(self, tries: int) -> Question:
        """A cheap question that was answered well. Each try has another, in case an account has closed since."""
        self._checks += 1
        self._tried.append(self._controls[tries % len(self._controls)][1])
        return self._tried[-1]

    def note_good_control(self) -> None:
        """Those that failed before it may have closed, and would have all that is held withdrawn again and again."""
        failed, self._tried = set(self._tried[:-1]) - set(self._tried[-1:]), []
        self._controls = [control for control in self._controls if control[1] not in failed] or self._controls
        self._false_alarms += self.alarmed

    def is_discredited(self, question: Question, listing: Listing, passage: Passage) -> bool:
        """Whether a reply could be a late one from a ban that has been found."""
        return passage.began < self._failed_at and (listing.ends_empty or is_refusal(question, listing))

    def note(self, question: Question, listing: Listing, passage: Passage) -> None:
        if not passage.pages and not passage.last_sent:  # the oracle knew it without asking
            self.note_confirmed(question, listing)
            return
        if not is_refusal(question, listing):
            self.note_working(listing, passage)
            if listing.ends_empty:
                self.held[question] = Held(listing, passage, suspect=self._ends_after_a_full_page(listing))
            else:
                self.note_confirmed(question, listing)
            return
        held = self.held[question] = Held(listing, passage, streak=self._streak, wording=_wording(question, listing))
        held.refused_at = passage.last_sent
        self._streak.append(question)
        if len(self._streak) > 1 and self._chance(None) <= VERY_UNLIKELY:
            self._checks += sum(not self.held[each].suspect for each in self._streak if each in self.held)
            alarming = self.alarmed
            for each in self._streak:
                if each in self.held:
                    self.held[each].suspect = True
                    self.held[each].alarming |= alarming
        spare = self.reserve > KEPT_FOR_CONTROLS + MOST_SUSPECTS_ASKED
        affordable = self._checks < FREE_CHECKS + CHECKS_SHARE * self.replies
        spot_check = self._checks < FREE_CHECKS + CHECKS_SHARE / 3 * self.replies
        watchful = self.replies < self._watchful_until or self._waverings
        new_kind = (
            listing.unreadable not in self._kinds
            and sum(each.suspect and each.listing.unreadable == listing.unreadable for each in self.held.values())
            < FREE_CHECKS
        )
        if watchful or new_kind or listing.unreadable == "broken" or not passage.last_sent:
            held.suspect = True
        elif spare and not held.suspect and (spot_check or (affordable and self._chance(held.wording) <= UNLIKELY)):
            held.suspect = True
            self._checks += 1

    def note_loaded(self, question: Question, listing: Listing, pages: list[Any]) -> None:
        """A reply that an earlier run still held, and the pages that it was made of."""
        waited = time.time() - (listing.fetched_at or 0) >= PATIENCE
        self.held[question] = Held(listing, Passage(pages), is_refusal(question, listing), has_waited=waited)

    def note_working(self, listing: Listing, passage: Passage) -> None:
        self._streak = []
        self._good_sent.append(passage.first_sent if listing.ends_empty else passage.last_sent)
        self._worked_at = max(self._worked_at, self._good_sent[-1])

    def note_confirmed(self, question: Question, listing: Listing) -> None:
        self.replies += 1
        self._waverings += listing.wavered is not None
        self.broken += listing.unreadable == "broken"
        if is_refusal(question, listing):
            self._wordings[_wording(question, listing)] += 1
            self._kinds.add(listing.unreadable)
        elif not listing.unreadable and not isinstance(question, CountsOf | ProfilesOf):
            self._controls.insert(0, (listing.pages, question))
            self._controls.sort(key=lambda control: control[0])
            del self._controls[CONTROLS_KEPT:]

    def refused_again(self, question: Question, listing: Listing, passage: Passage) -> bool:
        """Take the reply to a suspect. If it is another now, the caller must `withdraw`."""
        held = self.held[question]
        opened = is_refusal(question, held.listing) and not is_refusal(question, listing)
        if (
            opened
            or len(listing.neighbors) > len(held.listing.neighbors)
            or listing.unreadable != held.listing.unreadable
        ):
            return False
        del self.to_ask_again[question]
        held.passage, held.asked_again = passage, held.asked_again + 1
        return True

    def after_taking_back(self, question: Question, listing: Listing) -> Listing:
        """The reply that a suspect gave in place of its refusal, marked if that shows the source to waver."""
        held = self.held[question]
        # One that was broken has had passing failures, which every source has.
        if "broken" in (held.listing.unreadable, listing.unreadable) or is_refusal(question, listing):
            return listing
        self._watchful_until = self.replies + WATCHFUL_FOR
        brief = 0 < len(held.streak) <= BRIEF and self._streak_as_sent(held.refused_at) <= BRIEF
        return replace(listing, wavered=self._believed_at_once) if brief else listing

    def _streak_as_sent(self, tick: int) -> int:
        """A good reply to an earlier request may come late, and part a ban's first refusal from the others."""
        before = max((each for each in self._good_sent if each < tick), default=tick - 1)
        after = min((each for each in self._good_sent if each > tick), default=math.inf)
        return sum(before < held.refused_at < after for held in self.held.values())

    def ban_began(self, now: int) -> int:
        """The tick of the first request whose refusal is held."""
        return min((held.passage.last_sent for held in self.held.values() if held.streak), default=now)

    def withdraw(self, now: int) -> dict[Question, Held]:
        """The source has been shown to fail, so nothing that is held can be believed."""
        withdrawn, self.held, self._failed_at = self.held, {}, now
        self._in_question, self._streak, self.to_ask_again = [], [], {}
        return withdrawn

    def confirm(self) -> None:
        """Let go of what the source has been shown to work after, and pick the suspects that must be asked first."""
        while not self.to_ask_again:
            for question in self._in_question:
                held = self.held.pop(question)
                self._believed_at_once += (
                    bool(held.streak) and not self._waverings and held.listing.unreadable != "broken"
                )
                self.note_confirmed(question, held.listing)
            ready = [question for question, held in self.held.items() if held.passage.answered < self._worked_at]
            times = self._times_to_ask_again()
            suspects = [
                each
                for each in ready
                if (held := self.held[each]).suspect and held.asked_again < max(times, 2 * self._may_recover(held))
            ]
            certain = [each for each in suspects if self._waverings or self.held[each].listing.unreadable == "broken"]
            self.to_ask_again = dict.fromkeys([*certain, *self._affordable(suspects)])
            self._in_question = [question for question in ready if question not in self.to_ask_again]
            if not ready:
                return

    def _affordable(self, suspects: list[Question]) -> list[Question]:
        price = max((min(self.held[each].listing.pages, DOUBTFUL_PAGES) for each in suspects), default=1)
        most = int(min(MOST_SUSPECTS_ASKED, (self.reserve - KEPT_FOR_CONTROLS) / price))
        if self._failed_at:  # the source is not sound, so the budget's end is a matter of timing anyway
            most = MOST_SUSPECTS_ASKED
        elif most < 1:
            suspects = [each for each in suspects if self.held[each].alarming]
            most = 2
        return suspects[:: -(-len(suspects) // most) or 1]

    def _may_recover(self, held: Held) -> bool:
        return held.passage.gave_up_at is not None and not (self.broken or held.has_waited)

    def _ends_after_a_full_page(self, listing: Listing) -> bool:
        """As one list in a page's length does on a sound source, and every list that a lapse has cut."""
        page, rest = divmod(len(listing.neighbors), max(1, listing.pages - 1))
        self._fullest_page = max(self._fullest_page, page * (listing.pages > 2))
        unlikely = listing.pages > 2 and not rest and page == self._fullest_page and page % 5 == 0
        suspect = unlikely and self._ends_checked <= FREE_CHECKS + CHECKS_SHARE / 5 * self.replies
        self._ends_checked += suspect
        return suspect

    def _times_to_ask_again(self) -> int:
        # Twice those that were seen, since the refusals that are withdrawn along with one go uncounted.
        chance = min(2 * self._waverings / (self.replies + 1), 0.5)
        return max(1, math.ceil(math.log(FALSE_REFUSAL, chance)) - 1) if chance else 1

    def _chance(self, wording: str | None) -> float:
        """Of the present streak on a sound source, by the refusals in these words, or by all."""
        # Those that are held from before the streak had good replies between them, so they count as a sound source's.
        earlier = [held for held in self.held.values() if held.wording and wording in (None, held.wording)]
        refusals = self._wordings.total() + 1 if wording is None else self._wordings[wording]
        refusals += max(0, len(earlier) - len(self._streak))
        return min(refusals / (self.replies + len(self.held) - len(self._streak) + 2), 0.9) ** len(self._streak)


def _wording(question: Question, listing: Listing) -> str:
    """Without the ids and numbers that differ from one refusal to the next."""
    vertex = question if isinstance(question, str) else str(question[0])
    return f"{listing.unreadable}: " + re.sub(r"\w*\d\w*", "", listing.cause).replace(vertex, "")
