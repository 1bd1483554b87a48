"""The compiled inner loop of lazy walks: moving, and counting intersections visit by visit.

Walkers go in waves of `LANES` and take turns, so that one's cache miss overlaps the others'. A walker's random
word is a hash of its key and its clock, and all sums are integers, so nothing depends on whose turn came first.
Everything compiled lives in this file, because numba's cache notices changes to one file only. Indices are
cast to unsigned to spare numba's test for negative ones.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from graphgauge.walks.compiling import compiled
from graphgauge.walks.visits import COUNT, STEP, VERTEX, WALKER

Array = NDArray[Any]
Graph = tuple[Array, Array, Array, Array, Array]
"""A known graph's first, degree, targets, refused and read."""
Design = tuple[int, int, int, int, int, int, int]
"""Key, start, walkers, paired, begin, middle and end."""
State = tuple[Array, Array, Array]
"""Cursor, lanes and tallies."""
Table = tuple[Array, Array, Array, Array]
"""Each vertex's slot; each slot's count by lane; its total over all waves; the visit rows."""


LANES = 16
"""Walkers in a wave: one cache line of 32-bit counts a vertex, and the most lists asked for at once."""
CHUNK = 64 * LANES
"""Visits made before they are counted; they stay in the first-level cache."""
AHEAD = 32
"""How many visits before its turn a slot is fetched."""
WEIGHT_BITS = 62
"""1/degree is held in fixed point with this many binary places, and summed in 128 bits."""
INVERSE_BITS = 31

KEY, POSITION, CLOCK, WANTED, ARC, ARRIVAL = range(6)
"""Rows of `lanes`. A walker stands on POSITION at step CLOCK, which is not yet counted; the rest is scratch."""
WAVE, ROWS, WAVE_ROWS, SLOTS = range(4)
"""Entries of `cursor`: the wave's first walker, rows in use, the wave's first row, slots in use."""
MET, HIGH, LOW, EARLY_HIGH, EARLY_LOW, INVERSE, TRIED, REFUSED = range(8)
"""Columns of `tallies`, which has a row for each group."""
FINISHED, PAUSED, WAITING, FULL = range(4)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def _inlined[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, njit(forceinline=True, error_model="numpy")(function))


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


@_instruction
def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.cttz(values[0], context.get_constant(types.boolean, True))

    return types.int64(word), emit


@_instruction
def _add_product(_: Any, high: Any, low: Any, left: Any, right: Any) -> Any:
    """The two halves of the unsigned 128-bit number (high, low) + left × right."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        half = values[0].type
        wide = ir.IntType(128)
        high, low, left, right = (builder.zext(value, wide) for value in values)
        total = builder.add(builder.or_(builder.shl(high, wide(64)), low), builder.mul(left, right))
        halves = [builder.trunc(builder.lshr(total, wide(64)), half), builder.trunc(total, half)]
        return context.make_tuple(builder, signature.return_type, halves)

    pair: Any = types.UniTuple
    return pair(types.int64, 2)(high, low, left, right), emit


@_instruction
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading an element, by its flat index, into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        offset = context.cast(builder, values[1], signature.args[1], types.intp)
        element = builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [offset])
        address, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address], kind)
        builder.call(prefetch, [builder.bitcast(element, address), flag(0), flag(3), flag(1)])  # read, keep, data

    return types.void(array, index), emit


@_inlined
def _word(key: int, counter: int) -> np.uint64:
    """Word number `counter` of the SplitMix64 stream that starts at `key`."""
    word = np.uint64(key) + np.uint64(counter) * _GOLDEN
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@_inlined
def _move(graph: Graph, visited: Array, design: Design, state: State, made: Array, limit: int) -> int:
    """Move the wave toward step `limit`, and write each stay to `made`. Returns how many there were."""
    first, degree, targets, refused, read = graph
    _, _, walkers, paired, begin, _, end = design
    cursor, lanes, tallies = state
    wave, open_book, count = cursor[WAVE], len(visited) > 0, 0
    width = min(LANES, walkers - wave)
    for _ in range(CHUNK // LANES):
        before = count
        for lane in range(width):  # first choose every arc, so that all their targets are fetched at once
            clock, vertex = lanes[CLOCK, lane], np.uint64(lanes[POSITION, lane])
            word = _word(lanes[KEY, lane], clock)
            lanes[ARRIVAL, lane] = clock + 1 + _trailing_zeros(word | np.uint64(1 << 32))  # a bit is a lazy coin
            choice = np.int64((word >> np.uint64(32)) * np.uint64(degree[vertex]) >> np.uint64(32))
            lanes[ARC, lane] = first[vertex] + choice
            _prefetch(targets, first[vertex] + choice)
        for lane in range(width):
            clock, vertex, arrival = lanes[CLOCK, lane], lanes[POSITION, lane], lanes[ARRIVAL, lane]
            if clock == limit or lanes[WANTED, lane] >= 0:
                continue
            if arrival > limit or arrival == end:  # a stay has no memory, so it may be cut and drawn again
                arrival = limit
            else:
                arc = np.uint64(lanes[ARC, lane])
                target, group = np.uint32(targets[arc]), np.uint64((wave + lane >> 1) * paired)
                if open_book:
                    visited[target] = True
                elif not read[target]:
                    lanes[WANTED, lane] = target
                    continue
                elif refused[arc]:
                    target = np.uint32(vertex)
                    tallies[group, REFUSED] += arrival >= begin
                tallies[group, TRIED] += arrival >= begin
                lanes[POSITION, lane] = target
                _prefetch(first, target)
                _prefetch(degree, target)
            lanes[CLOCK, lane] = arrival
            at = np.uint64(count)
            made[at, VERTEX], made[at, WALKER], made[at, STEP] = vertex, wave + lane, clock
            made[at, COUNT] = arrival - clock
            count += 1
        if count == before:
            break
    return count


@_inlined
def _count(degree: Array, paired: int, state: State, table: Table, made: Array, count: int) -> None:
    """Add each stay to its vertex's list, and what it meets there to the tallies.

    A vertex gets a slot, and a walker a row, at the first visit. Both are always written and kept only if new,
    since a branch on that could not be predicted.
    """
    cursor, _, tallies = state
    slot_of, cells, totals, rows = table
    for visit in range(count):
        _prefetch(slot_of, made[visit, VERTEX])
    slots, used = cursor[SLOTS], cursor[ROWS]
    for visit in range(count):
        known = slot_of[made[visit, VERTEX]]
        slots += known == 0
        slot_of[made[visit, VERTEX]] = known + (known == 0) * slots
    for visit in range(count):
        coming = np.int64(slot_of[made[np.uint64(min(visit + AHEAD, count - 1)), VERTEX]])
        _prefetch(cells, coming * LANES)
        _prefetch(totals, coming)
        vertex, walker, stay = made[visit, VERTEX], made[visit, WALKER], np.int64(made[visit, COUNT])
        slot, lane, at = slot_of[vertex], np.uint32(walker % LANES), np.uint64(used)
        earlier = np.int64(cells[slot, lane])
        rows[at, VERTEX], rows[at, WALKER], rows[at, STEP] = vertex, walker, made[visit, STEP]
        used += earlier == 0
        met = stay * (np.int64(cells[slot, np.uint32(lane ^ 1)]) if paired else totals[slot] - earlier)
        cells[slot, lane] = earlier + stay
        totals[slot] += stay
        group, weight = np.uint64((walker >> 1) * paired), np.int64(2.0**WEIGHT_BITS / degree[vertex])
        tallies[group, MET] += met
        tallies[group, INVERSE] += stay * (weight >> WEIGHT_BITS - INVERSE_BITS)
        tallies[group, HIGH], tallies[group, LOW] = _add_product(tallies[group, HIGH], tallies[group, LOW], met, weight)
    cursor[SLOTS], cursor[ROWS] = slots, used


@_inlined
def _retire(cursor: Array, table: Table) -> None:
    """Move a finished wave's counts from its lanes to its rows."""
    slot_of, cells, _, rows = table
    for row in range(cursor[WAVE_ROWS], cursor[ROWS]):
        _prefetch(cells, np.int64(slot_of[rows[min(row + AHEAD, cursor[ROWS] - 1), VERTEX]]) * LANES)
        slot, lane = slot_of[rows[row, VERTEX]], np.uint32(rows[row, WALKER] % LANES)
        rows[row, COUNT], cells[slot, lane] = cells[slot, lane], 0
    cursor[WAVE_ROWS] = cursor[ROWS]


@compiled
def run(graph: Graph, visited: Array, design: Design, state: State, table: Table, made: Array, moves: int) -> int:
    """Go on with an experiment for about `moves` moves, and say why it stopped.

    With a `visited` array that is not empty, every list is at hand and walkers mark where they go; otherwise
    they wait at unread vertices.
    """
    key, start, walkers, paired, begin, middle, end = design
    cursor, lanes, tallies = state
    for lane in range(LANES):
        lanes[WANTED, lane] = -1
    while cursor[WAVE] < walkers:
        wave = cursor[WAVE]
        width, now = min(LANES, walkers - wave), end
        for lane in range(width):
            now = min(now, lanes[CLOCK, lane])
            if lanes[CLOCK, lane] == 0:
                lanes[KEY, lane], lanes[POSITION, lane] = _word(key, wave + lane), start
        if now == end:
            cursor[WAVE] += width
            if cursor[WAVE] < walkers:
                _retire(cursor, table)
            for lane in range(width):
                lanes[CLOCK, lane] = 0
            continue
        if moves <= 0:
            return PAUSED
        if cursor[ROWS] + CHUNK >= len(table[3]) or cursor[SLOTS] + CHUNK >= len(table[2]):
            return FULL
        # No walker passes `begin` or `middle` before the whole wave has reached it.
        count = _move(graph, visited, design, state, made, begin if now < begin else middle if now < middle else end)
        if count == 0:
            return WAITING
        moves -= count
        if now >= begin:
            _count(graph[1], paired, state, table, made, count)
        if now < middle:
            for group in range((wave >> 1) * paired, (wave + width - 1 >> 1) * paired + 1):
                tallies[group, EARLY_HIGH], tallies[group, EARLY_LOW] = tallies[group, HIGH], tallies[group, LOW]
    return FINISHED
