"""Keeps a remote source's rate limit filled with what a method needs now and next, and puts the replies at hand."""

import asyncio
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Protocol

from graphgauge.crawl.ban_check import DOUBTFUL_PAGES, BanCheck, is_refusal, stopped_working
from graphgauge.crawl.fetcher import CONTROL, Fetcher, Passage, key_of
from graphgauge.crawl.limiter import SHORT_WAIT, Wait
from graphgauge.errors import SourceError
from graphgauge.evidence.checkpoint import Evidence, RunState, Saved
from graphgauge.evidence.replies import Need, PageOf, Question, Reply, question_from_json
from graphgauge.oracles.base import Listing
from graphgauge.walks.crawled import CrawledGraph

REFUSED_CONTROLS = "\0refused"
FIRST_PAUSE, TRIES, TRIES_WITH_A_REFUSED_TOKEN = 0.5, 5, 3
"""Seconds before a control is tried again, doubling; and the refused controls in a row that stop a job."""
FAILURES_FOR_ALARM = 12
TICKS_A_REQUEST = 3
MOST_BROKEN, MOST_BROKEN_SHARE = 10, 0.05
"""Past both, the fault is not with a few odd vertices but with the source, or with how it was described."""
AHEAD_SHARE = 0.5
"""Of what the lists read have left of the budget, the most that unread ones may have cost."""
SCOUTED_FOR = 0.02
"""Seconds for which the order of the scouted lists is kept."""
LAST_CHECKS = 6
"""Requests of the budget that nothing is fetched ahead with: they confirm the last batch."""


class Ahead(Protocol):
    """See `Method`."""

    def ahead(self, *, pressing: bool) -> Iterable[Need]: ...

    def up_next(self) -> Iterable[Need]: ...


class Crawler:
    def __init__(self, fetcher: Fetcher, budget: int | None, reserve: float, *, saving: bool) -> None:
        """`reserve` is the part of the budget for the ban check."""
        self.fetcher, self._budget = fetcher, budget
        self.on_withdrawal: Callable[[], None] = lambda: None
        self._known: CrawledGraph | None = None
        self._check = BanCheck(reserve)
        self._loaded: Saved | None = None
        self._unsaved: list[Reply] | None = [] if saving else None
        self._saved_pages: dict[str, tuple[list[Any], int]] = {}
        self._missing: dict[Question, None] = {}
        self._wanted: set[Question] = set()
        self._in_place_of_control: set[Question] = set()
        self._scouted: Iterable[Question] = ()
        self._scout_at, self._has_news = 0.0, False
        self._paused_until, self._paused_for = 0.0, ""
        self._doubtful_since = 0
        self._lists_are_paged = False

    @property
    def known(self) -> CrawledGraph:
        assert self._known is not None
        return self._known

    @property
    def is_checking(self) -> bool:
        """Whether requests have been paid for that `save` leaves out: for a start's first pages, or for a ban check."""
        return bool(self.fetcher.lists or self._check.held or CONTROL in self.fetcher.pages)

    def open(self, known: CrawledGraph) -> None:
        """Once the starts are resolved. Puts what was loaded at hand."""
        self._known, loaded, self._loaded = known, self._loaded, None
        if loaded is None:
            return
        standing: dict[Question, Listing | None] = {}
        for question, listing in loaded.evidence.replies:
            if (need := known.need(question)) in known.replies:
                known.discard(need)
            if listing:
                known.store(need, listing)
            standing[question] = listing
        unconfirmed = set(map(question_from_json, loaded.state.unconfirmed))
        held_pages = {each: self.fetcher.pages.pop(key_of(each), []) for each in unconfirmed if standing.get(each)}
        if any(listing and is_refusal(each, listing) for each in unconfirmed if (listing := standing.get(each))):
            for key, pages in list(self.fetcher.pages.items()):  # the last run may have ended in a ban
                self.fetcher.keep_pages(key, pages[:-DOUBTFUL_PAGES])
        for question, listing in standing.items():
            if listing and question in unconfirmed:
                self._check.note_loaded(question, listing, held_pages[question])
            elif listing:
                self._check.note_confirmed(question, listing)

    async def read_starts(self, seconds: float) -> dict[str, Listing] | None:
        """The starts that have no list, if any; those are asked for again next time. None if time ran out first."""
        known, fetcher = self.known, self.fetcher
        unproven = [start for start in known.starts if known.replies.keys().isdisjoint(known.first_needs(start))]
        if not await fetcher.fetch([each for start in unproven for each in self._first_questions(start)], seconds):
            return None
        self.take_arrivals()
        refused = {}
        for start in unproven:
            if left := [fetcher.lists.pop(each) for each in self._first_questions(start) if each in fetcher.lists]:
                refused[known.name(start)] = max(left, key=lambda listing: bool(listing.unreadable))
        return refused

    def _first_questions(self, start: int) -> list[Question]:
        return [self.known.question(need) for need in self.known.first_needs(start)]

    def _take_starts(self) -> None:
        """A start's side that lists nothing is asked again later, when a ban can be ruled out."""
        arrived = self.fetcher.lists
        for questions in map(self._first_questions, self.known.starts):
            listings = [arrived[each] for each in questions if each in arrived]
            readable = len(listings) == len(questions) and not any(listing.unreadable for listing in listings)
            if readable and any(len(listing.neighbors) for listing in listings):
                for question in questions:
                    if len((listing := arrived.pop(question)).neighbors):
                        self._store(question, listing)
                        self._check.note_confirmed(question, listing)

    async def gather(self, needs: Sequence[Need], ahead: Ahead, seconds: float) -> bool:
        """Whether all these replies are at hand and confirmed. Requests stay in flight after either answer."""
        known, fetcher, deadline = self.known, self.fetcher, time.monotonic() + seconds
        fetcher.proven = known.name(known.start)
        questions = [known.question(need) for need in needs]
        self._wanted, self._in_place_of_control = set(questions), set()
        self._scout_at = 0
        self._missing = {each: None for each, need in zip(questions, needs, strict=True) if need not in known.replies}
        while True:
            self.take_arrivals()
            if not self._missing and self._wanted.isdisjoint(self._check.held):
                return True
            if (until := self._check.patient_until) > self._paused_until:
                self._paused_until, self._paused_for = until, "a few lists keep failing; they get a last try"
            if (pause := self._paused_until - time.monotonic()) > SHORT_WAIT and fetcher.idle:
                raise Wait(pause, self._paused_for)
            if pause > 0 and fetcher.idle:
                await asyncio.sleep(pause)
            self._ask(ahead)
            if not await fetcher.wait(deadline - time.monotonic()):
                return False

    def take_arrivals(self) -> None:
        fetcher, check = self.fetcher, self._check
        if fetcher.proven is None:
            self._take_starts()
            return
        while fetcher.lists:
            question = next(iter(fetcher.lists))
            listing, passage = fetcher.lists.pop(question), fetcher.passages.pop(question)
            if question == CONTROL or question in check.to_ask_again:
                check.reserve -= len(passage.sent)
            if question == CONTROL:
                self._take_control(listing, passage)
                continue
            if question in check.to_ask_again:
                if check.refused_again(question, listing, passage):
                    continue
                listing = check.after_taking_back(question, listing)
                self._withdraw()
                fetcher.keep_pages(key_of(question), [])
            elif check.is_discredited(question, listing, passage):
                self._keep_sound_pages(question, passage, self._doubtful_since)
                continue
            self._store(question, listing)
            check.note(question, listing, passage)
        self._refuse_too_many_broken()
        check.confirm()

    def save(self, state: RunState) -> Saved:
        """The replies and pages since the last call."""
        fetcher = self.fetcher
        if self._known:
            self.take_arrivals()
        pages = {key: kept for key, kept in fetcher.pages.items() if key != CONTROL}
        # A long list that is held may have to be asked again, and that should cost a successor only its last pages.
        held = {key_of(question): each.passage.pages for question, each in self._check.held.items()}
        pages |= {key: kept for key, kept in held.items() if len(kept) > DOUBTFUL_PAGES}
        dropped = [key for key, (kept, _) in self._saved_pages.items() if pages.get(key) is not kept]
        earlier = {key: length for key, (_, length) in self._saved_pages.items() if key not in dropped}
        self._saved_pages = {key: (kept, len(kept)) for key, kept in pages.items()}
        replies, self._unsaved = self._unsaved or [], None if self._unsaved is None else []
        unconfirmed = self._loaded.state.unconfirmed if self._loaded else list(self._check.held)
        return Saved(
            state=state.model_copy(update={"failures": dict(fetcher.failures), "unconfirmed": unconfirmed}),
            evidence=Evidence(replies=replies),
            dropped_pages=dropped,
            pages={key: new for key, kept in pages.items() if (new := kept[earlier.get(key, 0) :])},
        )

    def load(self, saved: Saved) -> None:
        """Before `open`."""
        self._loaded, self.fetcher.failures = saved, dict(saved.state.failures)
        self.fetcher.pages = {key: list(kept) for key, kept in saved.pages.items()}
        self._saved_pages = {key: (kept, len(kept)) for key, kept in self.fetcher.pages.items()}

    def _ask(self, ahead: Ahead) -> None:
        fetcher, check, failures = self.fetcher, self._check, self.fetcher.failures
        failing = CONTROL in failures or REFUSED_CONTROLS in failures or fetcher.failures_in_a_row >= FAILURES_FOR_ALARM
        if failing or check.alarmed:
            fetcher.only = ()
        else:
            may_press = self._budget is None or self._budget - fetcher.limiter.requests > LAST_CHECKS
            if may_press and self._may_go_ahead():
                fetcher.only = None
            else:
                fetcher.only = self._wanted.union(check.to_ask_again, self._in_place_of_control if may_press else ())
            for question in check.to_ask_again if time.monotonic() >= check.patient_until - 0.01 else ():
                if fetcher.has_room and not fetcher.is_asking(question):
                    if key_of(question) not in fetcher.pages:
                        self._keep_sound_pages(question, check.held[question].passage, fetcher.tick())
                    fetcher.ask(question)
            self._ask_while_there_is_room(lambda: self._missing)
            if fetcher.only is None:
                self._ask_ahead(ahead)
                if fetcher.idle:
                    self._ask_while_there_is_room(lambda: self._unanswered(ahead.ahead(pressing=True)))
            if fetcher.idle and may_press:
                self._in_place_of_control = set(islice(self._unanswered(ahead.up_next()), 1))
                fetcher.only = None
                self._ask_while_there_is_room(lambda: self._in_place_of_control)
        if fetcher.idle and time.monotonic() >= self._paused_until - 0.01:
            fetcher.ask_control(
                lambda: check.next_control(failures.get(REFUSED_CONTROLS, 0) + failures.get(CONTROL, 0))
            )

    def _ask_ahead(self, ahead: Ahead) -> None:
        """Scouting costs as much as a request does, so at a high rate one answer serves for several."""
        if time.monotonic() < self._scout_at:
            self._ask_while_there_is_room(lambda: self._scouted)
            if not self._has_news and not self.fetcher.idle:
                return
        if self.fetcher.has_room:
            self._scouted, self._has_news = self._unanswered(ahead.ahead(pressing=False)), False
            self._scout_at = time.monotonic() + SCOUTED_FOR
            self._ask_while_there_is_room(lambda: self._scouted)

    def _may_go_ahead(self) -> bool:
        """A list's pages are not known beforehand, and what is fetched ahead must not starve a long one before it."""
        self._lists_are_paged |= bool(self.fetcher.pages)
        if self._budget is None or not self._lists_are_paged:
            return True
        return self.fetcher.limiter.requests - self.known.cost < AHEAD_SHARE * (self._budget - self.known.cost)

    def _ask_while_there_is_room(self, questions: Callable[[], Iterable[Question]]) -> None:
        for question in questions() if self.fetcher.has_room else ():
            if not self.fetcher.is_asking(question):
                self.fetcher.ask(question)
                if not self.fetcher.has_room:
                    return

    def _unanswered(self, needs: Iterable[Need]) -> Iterable[Question]:
        return (self.known.question(need) for need in needs if need not in self.known.replies)

    def _take_control(self, listing: Listing, passage: Passage) -> None:
        fetcher = self.fetcher
        if not is_refusal(CONTROL, listing):
            fetcher.failures.pop(REFUSED_CONTROLS, None)
            self._check.note_good_control()
            self._check.note_working(listing, passage)
            return
        self._withdraw()
        tries = TRIES_WITH_A_REFUSED_TOKEN if listing.blames_credential else TRIES
        if (pause := fetcher.backoff(REFUSED_CONTROLS, tries, FIRST_PAUSE)) is None:
            raise stopped_working(listing)
        self._paused_until, self._paused_for = time.monotonic() + pause, "the source refuses every list"

    def _refuse_too_many_broken(self) -> None:
        check = self._check
        broken = {
            question: each.listing
            for question, each in check.held.items()
            if each.asked_again and each.listing.unreadable == "broken"
        }
        if broken and check.broken + len(broken) > MOST_BROKEN + MOST_BROKEN_SHARE * check.replies:
            self._withdraw()
            question, listing = broken.popitem()
            what, advice = "vertices", "If that means a missing or private vertex, say so in `rules`"
            if listing.cut_after is not None or (isinstance(question, PageOf) and question.number):
                what = "later pages of lists"
                advice = "If it serves a list only to some depth, set `max_neighbors` below that"
            raise SourceError(
                f"The source fails for too many {what} to set them aside, {check.broken + len(broken) + 1:,} so far: "
                f"{listing.cause}. {advice}. What was fetched is kept: run or resume the job again.",
                field="source",
            )

    def _withdraw(self) -> None:
        now = self.fetcher.tick()
        # Requests overtake one another, so the ban may have met some that were sent a little earlier.
        self._doubtful_since = self._check.ban_began(now) - TICKS_A_REQUEST * self.fetcher.oracle.concurrency
        self.fetcher.forget_pages(self._doubtful_since)
        for question, held in self._check.withdraw(now).items():
            self.known.discard(self.known.need(question))
            if not self.fetcher.is_asking(question):
                self._keep_sound_pages(question, held.passage, self._doubtful_since)
            if self._unsaved is not None:
                self._unsaved.append(Reply(question, None))
            if question in self._wanted:
                self._missing[question] = None
        self._scout_at = 0
        self.on_withdrawal()

    def _keep_sound_pages(self, question: Question, passage: Passage, doubtful_since: int) -> None:
        self.fetcher.keep_pages(
            key_of(question), passage.pages_before(doubtful_since)[: max(0, len(passage.pages) - DOUBTFUL_PAGES)]
        )

    def _store(self, question: Question, listing: Listing) -> None:
        self.known.store(self.known.need(question), listing)
        self._missing.pop(question, None)
        self._has_news = True
        if self._unsaved is not None:
            self._unsaved.append(Reply(question, listing))
