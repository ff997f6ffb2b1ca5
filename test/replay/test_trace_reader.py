import re

import pytest

from rackinsert_ros.errors import InputError
from rackinsert_ros.replay.trace_reader import read_trace

CLEAN = """\
time,state,ctrl_0,qpos_0,qpos_1,axial_depth,plug_port_distance
0.000000,0,0.100000000,-1.354200000,0.250000000,-0.100000000,0.100000000
0.020000,3,0.100000000,-1.300000000,0.500000000,-0.050000000,0.050000000
0.040000,7,0.100000000,1.234000000,0.750000000,0.012500000,0.012500000
"""
QPOS = [[-1.3542, 0.25], [-1.3, 0.5], [1.234, 0.75]]


def read(tmp_path, content):
    path, warnings = tmp_path / "results.csv", []
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_trace(path, warnings.append), warnings


def rows(change, delimiter=","):
    return "".join(delimiter.join(change(line.split(","))) + "\n" for line in CLEAN.splitlines())


def commas(cells):
    return [cell.replace(".", ",") for cell in cells]


SAVED = {
    "clean": CLEAN,
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "quotes": rows(lambda cells: [f'"{cell}"' for cell in cells], ", "),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + ",,,,,,\n",
    "reordered": rows(reversed),
    "extra columns": rows(lambda cells: ['"20 °C, dry"', *cells, "", ""]).encode("cp1252"),
    "a note on one row": CLEAN.replace("distance\n", "distance,note\n").replace("0\n", "0,hm\n", 1),
    "semicolons and decimal commas": "sep=;\n" + rows(commas, ";"),
    "quoted decimal commas": rows(lambda cells: [f'"{cell}"' for cell in commas(cells)]),
    "tabs": rows(list, "\t"),
    "a title": f"My trial, Monday\n\n{CLEAN}",
    "capitals": CLEAN.upper(),
    "zeros dropped": re.sub(r"\.?0+(?=[,\n])", "", CLEAN.replace("_0", "_Z").replace(",0,", ",Z,"))
    .replace("Z", "0")
    .rstrip(),
    "exponents and a true minus": CLEAN.replace("-1.300000000", "\N{MINUS SIGN}1.30E+00"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_trace_reads_the_same_however_it_was_saved(tmp_path, how):
    trace, warnings = read(tmp_path, SAVED[how])
    assert trace.time.tolist() == [0, 0.02, 0.04]
    assert trace.qpos.tolist() == QPOS
    assert trace.stage == ["APPROACH", "INSERT", "state 7"]
    assert trace.columns["axial_depth"].tolist() == [-0.1, -0.05, 0.0125]
    assert not warnings


@pytest.mark.parametrize("text", [CLEAN, rows(lambda cells: cells[:5]), rows(commas, ";")])
def test_a_last_row_is_dropped_wherever_it_was_cut(tmp_path, text):
    for length in range(text.rindex("\n", 0, -1) + 2, len(text) - 1):
        trace, (warning,) = read(tmp_path, text[:length])
        assert trace.qpos.tolist() == QPOS[:2]
        assert "results.csv:4: the last row is cut off" in warning


@pytest.mark.parametrize(
    "end", ["0.06,3,0.1\n", "0.06,3,0.1,,,,\r\n", "0.06,3\0\0\0\0", '"0.06","3']
)
def test_a_cut_row_is_known_after_it_was_saved_again(tmp_path, end):
    trace, warnings = read(tmp_path, CLEAN + end)
    assert trace.qpos.tolist() == QPOS
    assert len(warnings) == 1


def test_a_short_last_number_that_was_typed_is_kept(tmp_path):
    trace, warnings = read(tmp_path, "time,qpos_0\n0,0.15\n1,0.25\n2,0.3")
    assert (trace.qpos.tolist(), warnings) == ([[0.15], [0.25], [0.3]], [])


def test_qpos_is_in_the_order_of_its_numbers(tmp_path):
    names = sorted(f"qpos_{index}" for index in range(12))
    text = f"time,{','.join(names)}\n0,{','.join(name[5:] for name in names)}\n"
    assert read(tmp_path, text)[0].qpos.tolist() == [list(range(12))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.partition("\n")[2], "no header"),
        (CLEAN.partition("\n")[0], "no whole row"),
        ("time,speed\n0,1\n", "no column qpos_0"),
        (CLEAN.replace("qpos_0", "qpos_2"), "no column qpos_0"),
        (CLEAN.replace("ctrl_0", "qpos_1"), "2 columns called qpos_1"),
        (CLEAN.replace("0.040000,", "0.010000,"), ":4: time runs backwards, from 0.02 to 0.01"),
        (CLEAN.replace("0.500000000", "nan"), ":3: qpos_1 is 'nan'"),
        (CLEAN.replace("0.500000000", ""), ":3: qpos_1 is ''"),
        (CLEAN.replace("-1.354200000", "-1.354.200.000"), ":2: qpos_0 is '-1.354.200.000'"),
        (CLEAN.replace("1.234000000", '"1,234"'), "mixes decimal points and commas"),
        (CLEAN.replace(".", ","), ":2: the row has 13 values and the header has 7"),
        (CLEAN.replace(",0.050000000\n", "\n"), ":3: the row has 6 values"),
        ("x" * 200_000, "is it a CSV trace?"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_bad_trace_gets_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(tmp_path, content)


def test_a_stage_is_one_line_of_printable_text(tmp_path):
    trace, _ = read(tmp_path, 'time,qpos_0,stage\n0,0,"INSERT\r\nnote"\n1,0,"a\tb\x1b\u2028c"\n')
    assert trace.stage == ["INSERT note", "a b c"]
