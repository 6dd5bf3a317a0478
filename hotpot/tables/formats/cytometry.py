"""FCS, the format of flow cytometers. FlowIO reads it, once its keywords are seen to agree."""

import io
import re
from itertools import pairwise
from typing import Any

from hotpot.tables.cells import is_number
from hotpot.tables.formats.grid import Content, StoredColumn, arrow_table, chosen, require_size
from hotpot_core import InputError

#: A header has eight digits for each offset. These bytes of it hold the two of the events.
_HEADER_OFFSETS, _LARGEST_IN_HEADER = slice(26, 42), 99_999_999
_FLOAT_BITS = {"F": 32, "D": 64}
#: How FlowIO fails on a file that breaks the standard, apart from its own exceptions.
_FAULTS = (ValueError, LookupError, EOFError)
_NUMERIC_KEYWORD = re.compile(r"\$(P\d+[BEGR]|TOT|PAR|TIMESTEP)", re.IGNORECASE)
_EXPORT = "Export it again from the cytometer's software, as FCS 3.1 or CSV."


def read_fcs(content: Content) -> Any:
    """The events are scaled by the file's gains and amplifiers, and not compensated."""
    from flowio.exceptions import FlowIOException

    starts = _data_set_starts(content.data)
    start = starts[chosen([None] * len(starts), content.reading.sheet, "data set")]
    try:
        sample = _read_data_set(content.data[start:], content.name)
        if sample.data_type.upper() in _FLOAT_BITS:
            for channel in sample.channels.values():
                channel["pne"] = (0.0, 0.0)  # floats are linear, whatever $PnE says
        events = sample.as_array(preprocess=True)
    except InputError:
        raise
    except (FlowIOException, *_FAULTS) as error:
        raise _unreadable_keyword(content, start) or _damaged(content.name) from error
    channels = zip(sample.pnn_labels, sample.pns_labels, events.T, strict=True)
    return arrow_table(
        [StoredColumn(name, values, alias=marker.strip()) for name, marker, values in channels]
    )


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is a damaged or cut-off FCS file. {_EXPORT}")


def _unreadable_keyword(content: Content, start: int) -> InputError | None:
    """Name a keyword that must be a number and is not. FlowIO gives no keywords if it fails."""
    data = content.data[start:]
    try:
        text = data[int(data[10:18]) : int(data[18:26]) + 1].decode("latin-1")
    except ValueError:
        return None
    words = text[1:].split(text[:1] or "/")
    for keyword, value in pairwise(words):
        if _NUMERIC_KEYWORD.fullmatch(keyword) and not all(map(is_number, value.split(","))):
            return InputError(
                f"{content.name} has {value[:30]!r} for {keyword}, which the FCS standard "
                f"requires to be a number. {_EXPORT}"
            )
    return None


def _flow_data(data: bytes, start: int = 0, **options: bool) -> Any:
    from flowio import FlowData

    return FlowData(
        io.BytesIO(data), nextdata_offset=start, ignore_offset_discrepancy=True, **options
    )


def _data_set_starts(data: bytes) -> list[int]:
    """Unlike with FlowIO's read_multiple_data_sets, a damaged set spoils none before it."""
    from flowio.exceptions import FlowIOException

    starts = [0]
    while True:
        try:
            step = int(_flow_data(data, starts[-1], only_text=True).text.get("nextdata", 0))
        except (FlowIOException, *_FAULTS):
            return starts  # the fault is reported if this set is chosen
        if step <= 0:
            return starts
        starts.append(starts[-1] + step)


def _read_data_set(data: bytes, name: str) -> Any:
    """Read the data set with which some bytes begin."""
    keywords = _flow_data(data, only_text=True)
    require_size(keywords.event_count, keywords.channel_count)
    _require_known_storage(keywords, name)
    first, last = _event_offsets(keywords, name)
    if last >= len(data):
        raise _damaged(name)
    if last > _LARGEST_IN_HEADER:
        return _flow_data(data, ignore_offset_error=True)
    # That option would not serve for integers of 8 bits or of mixed widths.
    header = b"%8d%8d" % (first, last)
    mended = data[: _HEADER_OFFSETS.start] + header + data[_HEADER_OFFSETS.stop :]
    return _flow_data(mended, use_header_offsets=True)


def _bit_widths(keywords: Any) -> list[int]:
    if bits := _FLOAT_BITS.get(keywords.data_type.upper()):
        return [bits for _ in keywords.channels]
    return [int(keywords.text[f"p{number}b"]) for number in keywords.channels]


def _require_known_storage(keywords: Any, name: str) -> None:
    """FlowIO would fail on these or, for a byte order, guess."""
    order, kind = keywords.text["byteord"], keywords.data_type.upper()
    is_little_endian = "1,2,3,4,5,6,7,8".startswith(order.strip())
    if keywords.text["mode"].strip().upper() in ("C", "U"):
        form = "histograms"
    elif kind == "A":
        form = "text"
    elif not is_little_endian and order not in ("4,3,2,1", "2,1"):
        form = f"bytes in the order {order!r}"
    elif kind == "I" and (odd := set(_bit_widths(keywords)) - {8, 16, 32}):
        form = f"{min(odd)}-bit integers"
    else:
        return
    raise InputError(f"{name} stores its events as {form}, which hotpot does not read. {_EXPORT}")


def _event_offsets(keywords: Any, name: str) -> tuple[int, int]:
    """Return the events' first and last byte: from the header or the keywords, as fits $TOT."""
    spans = [(keywords.header["data_start"], keywords.header["data_stop"])]
    if keywords.version != "2.0":
        spans.append((int(keywords.text["begindata"]), int(keywords.text["enddata"])))
    event_size = sum(_bit_widths(keywords)) // 8
    if not event_size:
        raise _damaged(name)
    size = keywords.event_count * event_size
    # Many instruments give the byte after the last.
    firsts = {first for first, last in spans if first and last - first + 1 in (size, size + 1)}
    held = (spans[-1][1] - spans[-1][0] + 1) // event_size
    if not size and not held:
        raise InputError(f"{name} holds no events. Choose another file.")
    if not firsts and held != keywords.event_count:
        raise InputError(
            f"{name} says that it has {keywords.event_count:,} events ($TOT), but holds "
            f"{held:,}. {_EXPORT}"
        )
    if len(firsts) != 1:
        raise _damaged(name)
    [first] = firsts
    return first, first + size - 1
